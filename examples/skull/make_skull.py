"""Writes skull.nii.gz beside this file: a synthetic CT of the top of a head, in Hounsfield units."""

from pathlib import Path

import nibabel
import numpy as np

SHAPE = (88, 88, 52)
# As from a scanner: x runs right to left, the slices are thicker than the pixels, and the gantry is tilted.
VOXEL_MM = (-1.0, 1.0, 1.25)
GANTRY_TILT = np.radians(5)
MIDDLE_MM = (0, 0, 50)
SEMI_AXES_MM = (70, 88, 75)  # of the outer table, about the world's origin


def main() -> None:
    cosine, sine = np.cos(GANTRY_TILT), np.sin(GANTRY_TILT)
    affine = np.eye(4)
    affine[:3, :3] = np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]]) * VOXEL_MM
    affine[:3, 3] = MIDDLE_MM - affine[:3, :3] @ (np.array(SHAPE) - 1) / 2
    world = np.moveaxis(np.indices(SHAPE), 0, -1) @ affine[:3, :3].T + affine[:3, 3]

    depth = (1 - np.linalg.norm(world / SEMI_AXES_MM, axis=-1)) * SEMI_AXES_MM[2]
    thickness = 6.5 + 1.2 * np.sin(world[..., 0] / 9) * np.cos(world[..., 1] / 13)
    # Water, then the steps into skin, outer table, diploe, inner table and brain, each blurred over 1 mm.
    steps = [(-4, 70), (0, 1830), (1.8, -1100), (thickness - 1.5, 1100), (thickness, -1865)]
    units = np.zeros(SHAPE)
    for start, height in steps:
        units += height * np.clip(depth - start + 0.5, 0, 1)

    image = nibabel.Nifti1Image((5 * np.round(units / 5)).astype(np.int16), affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, Path(__file__).with_name("skull.nii.gz"))


if __name__ == "__main__":
    main()
