"""usage: tally.py STATUS JUNIT_FILE...

Prints the totals of several test runs. A non-zero STATUS says that a runner failed, which counts
as a failure even if it recorded none.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(status: int, reports: list[Path]) -> int:
    passed = failed = skipped = 0
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            outcomes = {child.tag for child in case}
            if outcomes & {"failure", "error"}:
                failed += 1
            elif "skipped" in outcomes:
                skipped += 1
            else:
                passed += 1
    failed = max(failed, int(status != 0))
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
