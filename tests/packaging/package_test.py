"""Faultline as it is used outside its checkout. BUILD names a finished build, CXX its compiler."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"]).resolve()


class PackageTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *command, cwd=None):
        done = subprocess.run(command, cwd=cwd or self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def configure_example(self, source, *options):
        shutil.copytree(source, self.folder / "example")
        self.call("cmake", "-S", "example", "-B", "build", "-G", "Ninja", *options)

    def build_and_run_example(self):
        self.call("cmake", "--build", "build", "--parallel", str(len(os.sched_getaffinity(0))))
        briefly = ["env", "SEEDS=3", "RC_PARAMS=seed=1 max_success=3"]
        self.assertIn("[  PASSED  ] 3 tests", self.call(*briefly, "build/billing_test"))


class Installed(PackageTest):
    def test_the_debian_package_runs_a_scenario_and_builds_the_example(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "made")
        (package,) = (self.folder / "made").glob("faultline_*.deb")
        # Under a root of its own, whose list of packages is empty. apt judges the dependencies.
        root = self.folder / "root"
        root.mkdir()
        forced = "--force-depends,not-root,bad-path"
        self.call("dpkg", f"--root={root}", f"--log={root}/log", forced, "--install", package)
        self.call("apt-get", "install", "--simulate", package)

        program = root / "usr/bin/faultline"
        self.assertIn("PASS", self.call(program, "run", "leader-crash"))
        version = self.call("dpkg-deb", "--field", package, "Version")
        self.assertEqual(self.call(program, "--version"), f"faultline {version}")

        depends = re.split(r"[ ,\n]+", self.call("dpkg-deb", "--field", package, "Depends"))
        for library in re.findall(r"NEEDED +(\S+)", self.call("objdump", "-p", program)):
            owners = re.findall(r"^[^:]+", self.call("dpkg", "--search", f"*/{library}"), re.M)
            # A dependency can be on a name that the owner provides, as spdlog's is.
            shown = self.call("dpkg-query", "--showformat=${Package},${Provides},", "-W", *owners)
            names = set(re.findall(r"[a-z][^ ,]+", shown))
            self.assertTrue(names & set(depends), f"{library} is not among {depends}")

        for path in (root / "usr/lib").rglob("*.cmake"):
            self.assertNotIn(str(CHECKOUT), path.read_text())
        self.configure_example(
            root / "usr/share/doc/faultline/examples/cpp", f"-DCMAKE_PREFIX_PATH={root}/usr"
        )
        self.build_and_run_example()

    def test_cmake_installs_three_headers_that_stand_alone(self):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix", "--component", "library")
        headers = sorted((self.folder / "prefix/include").rglob("*.*"))
        self.assertEqual([path.stem for path in headers], ["application", "clients", "scenario"])
        for header in headers:
            self.call(os.environ["CXX"], "-std=c++20", "-Iprefix/include", "-fsyntax-only", header)
            for included in re.findall(r"#include (\S+)", header.read_text()):
                self.assertRegex(included, r'^(<\w+>|"faultline/\w+\.hpp")$')


class Fetched(PackageTest):
    def publish(self):
        """A repository of the checkout as it stands, committed or not."""
        repository = self.folder / "faultline.git"
        self.call("git", "init", "--bare", "--initial-branch=main", repository)
        git = ["git", f"--git-dir={repository}", f"--work-tree={CHECKOUT}"]
        self.call(*git, "add", "--all", cwd=CHECKOUT)
        self.call(
            *git, "-c", "user.name=Test", "-c", "user.email=test@invalid", "commit", "-m", "All"
        )
        return repository.as_uri()

    def setUp(self):
        super().setUp()
        self.configure_example(
            CHECKOUT / "examples/cpp",
            f"-DFAULTLINE_GIT={self.publish()}",
            "-DCMAKE_BUILD_TYPE=Debug",
            "-DCMAKE_CXX_FLAGS_DEBUG=-Wall -Wextra -Werror",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        )

    def test_the_example_builds_with_faultline_as_its_subproject(self):
        self.build_and_run_example()

    def test_the_subproject_keeps_to_itself(self):
        cache = (self.folder / "build/CMakeCache.txt").read_text()
        self.assertNotRegex(cache, "CLI11_DIR|benchmark_DIR|Python3|CHART_JS|CPACK_SOURCE")
        for unit in json.loads((self.folder / "build/compile_commands.json").read_text()):
            self.assertNotIn("/tests/", unit["file"])
            self.assertNotIn("-Wconversion", unit["command"])
        self.call("cmake", "--install", "build", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())


if __name__ == "__main__":
    unittest.main()
