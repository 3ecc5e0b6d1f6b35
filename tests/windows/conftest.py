"""The zip under Wine. tools/windows/test.sh unpacks it, starts Wine and runs these."""

import os

collect_ignore_glob = [] if os.environ.get("INSONIFY_WINDOWS") else ["test_*.py"]
