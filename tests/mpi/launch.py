"""Command lines for Open MPI."""

import tempfile

from tests.solver import BUILD

PROGRAM = BUILD / "insonify-mpi"
SESSIONS = tempfile.TemporaryDirectory()  # launchers side by side would race to make and remove the usual one
SETTINGS = (
    f"OMPI_MCA_orte_tmpdir_base={SESSIONS.name}",
    "OMPI_ALLOW_RUN_AS_ROOT=1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
    "OMPI_MCA_pml=ob1",  # probing for fast networks takes longer than the tests themselves
    "OMPI_MCA_btl=self,vader",
    "OMPI_MCA_mpi_yield_when_idle=1",
    "OMPI_MCA_odls_base_sigkill_timeout=0",
    "HWLOC_COMPONENTS=-gl,-opencl,-pci",
    "LSAN_OPTIONS=detect_leaks=0",  # Open MPI leaks, from plug-ins that are unloaded and so cannot be named
)
MPIRUN = ("env", *SETTINGS, "mpirun", "--oversubscribe", "--bind-to", "none", "--stdin", "none")


def on_ranks(count, *wrapper, messages=True):
    """Without `messages`, CPU ranks share their spectra, as they do by default on one machine."""
    return (*MPIRUN, "-x", f"INSONIFY_MPI_MESSAGES={int(messages)}", "-n", str(count), *wrapper, PROGRAM)


def on_cpu(count, messages):
    return (*on_ranks(count, messages=messages), "--device", "cpu")


def only_on(rank, shell_commands):
    """A wrapper that runs these before the program, on one rank."""
    return ("sh", "-c", f'if [ $OMPI_COMM_WORLD_RANK = {rank} ]; then {shell_commands}; fi; exec "$@"', "sh")
