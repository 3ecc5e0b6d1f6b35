"""Arrays whose wave forms a shock."""

import insonify
import pytest

from tests.scene.harness import FREQUENCY, SPEED
from tests.scene.test_shocks import PRESSURE, WAVELENGTH


@pytest.mark.parametrize("share", [1, 0.2])
def test_arrays_keep_the_ripple_out_of_their_minima_and_say_so(caplog, share):
    found = insonify.Simulation(
        shape=[120],
        spacing=WAVELENGTH / 24,
        sound_speed=SPEED,
        BonA=5,
        duration=14 / FREQUENCY,
        source_points=[4],
        source_p=share * PRESSURE,
        source_frequency=FREQUENCY,
        source_ramp=4,
        sensor_points=[4 + 78],
        record=["p_raw", "p_min"],
        threads=1,
        device="cpu",
    ).run()
    assert -found["p_min"] == pytest.approx(share * PRESSURE, rel=0.025)
    assert (found["p"].min() < -1.15 * share * PRESSURE) == ("form a shock" in caplog.text) == (share == 1)
