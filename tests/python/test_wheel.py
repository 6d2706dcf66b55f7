"""The package installs outside the checkout, with the library inside it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import traceanalysis as ta
from made_traces import ROOT, SMALL

pytest.importorskip("mesonpy", reason="meson-python is not installed")

UNSET = ("PYTHONPATH", "TRACEANALYSIS_LIBRARY", "LD_LIBRARY_PATH", "LD_PRELOAD", "CFLAGS")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNSET}
ENVIRONMENT["PIP_DISABLE_PIP_VERSION_CHECK"] = "1"
# Without optimisation, the library builds in a fraction of the time.
ENVIRONMENT["CFLAGS"] = "-O0"
OFFLINE = ("--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir")
MINIMAL = ("--config-settings", "setup-args=-Dauto_features=disabled")


def run(*command: str | Path, folder: Path, **variables: str) -> str:
    environment = {**ENVIRONMENT, **variables}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of the sources as they are now, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    for name in "docs", "include", "lib", "python":
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "COPYING", "meson.build", "meson_options.txt", "pyproject.toml":
        shutil.copy(ROOT / name, copy)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in ("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Copy"):
        run(*git, *arguments, folder=copy)
    return copy


def install_and_use(requirement: str | Path, folder: Path, *options: str) -> None:
    site, elsewhere = folder / "site", folder / "elsewhere"
    pip = (sys.executable, "-m", "pip", "install", *OFFLINE, *options)
    run(*pip, "--target", site, requirement, folder=folder)
    elsewhere.mkdir()
    (elsewhere / "small.json").write_bytes(SMALL)
    script = "import traceanalysis as t; print(t.summary('small.json')['count'], t._lib.path)"
    output = run(sys.executable, "-S", "-c", script, folder=elsewhere, PYTHONPATH=str(site))
    assert output == f"[1, 2] {site}/traceanalysis/libtraceanalysis.so\n"


def test_from_a_wheel(repository: Path, tmp_path: Path) -> None:
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, repository, folder=tmp_path)
    [wheel] = tmp_path.glob(f"traceanalysis-{ta.__version__}-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if ".dist-info/" not in name}
    package = repository / "python/traceanalysis"
    sources = {str(path.relative_to(package)) for path in package.rglob("*") if path.is_file()}
    assert files == {f"traceanalysis/{name}" for name in sources | {"libtraceanalysis.so"}}
    install_and_use(wheel, tmp_path)


def test_from_a_git_url_without_the_optional_parts(repository: Path, tmp_path: Path) -> None:
    install_and_use(f"git+{repository.as_uri()}", tmp_path, *MINIMAL)
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive/traces.otf2").write_bytes(b"\3BOTF2\0")
    (tmp_path / "gpu.rpd").write_bytes(b"SQLite format 3\0")
    script = """if True:
        import traceanalysis as t
        for path in "archive", "archive/traces.otf2", "gpu.rpd":
            try:
                t.summary(path)
            except t.Error as error:
                assert error.code == t.ErrorCode.UNSUPPORTED
                print(str(error).split()[-1])
    """
    output = run(sys.executable, "-S", "-c", script, folder=tmp_path, PYTHONPATH="site")
    assert output.split() == ["-Dotf2=enabled", "-Dotf2=enabled", "-Dsqlite=enabled"]
