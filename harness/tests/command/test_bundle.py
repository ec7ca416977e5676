"""memslope bundle: run.sh shows the growth without memslope, and nothing private is packed."""

import gzip
import json
import subprocess
import xml.etree.ElementTree as ET

from bundling import BundleTest
from support import SOURCE, main, program

PROGRAMS = SOURCE / "harness/tests/programs"


class ScriptTest(BundleTest):
    def bundle_of(self, name, *arguments, options=(), iterations=512, status=1):
        source = ("--source", PROGRAMS / f"{name}.c", "--cflags=-D_GNU_SOURCE")
        words = ("--iterations", iterations, *options, *source, "--", program(name), *arguments)
        self.keep("case.json", *words, status=status)
        return self.unpack("case.json")

    def test_vlen_compound_and_its_control(self):
        program("hdf5_caches")  # skips without HDF5
        case = ("--quarantine", "--iterations", 256, SOURCE / "reproducers/hdf5/vlen_compound.c")
        result = self.keep("case.json", *case, status=None)
        if result["verdict"] != "growing":
            self.skipTest(f"HDF5 {result['libraries'][0]['version']} does not have this bug")
        self.keep("control.json", *case, "--", "control", status=0)
        bundle = self.unpack("control.json", "case.json")

        self.assertRegex(self.run_script(bundle, status=1), r"growing: heap changes by 8\d\d\d")
        self.run_script(bundle, "control", status=0)
        report = (bundle / "REPORT.md").read_text()
        self.assertRegex(report, r"^# HDF5 [\d.]+: heap grows 8\.\d kB per iteration under H5Dread")
        for words in (
            "github.com/HDFGroup/hdf5/issues",
            "HDF5 identifiers that the caller holds are flat",
            "| control | vlen_compound control |",
            "./run.sh control",
            "H5T_path_find",
            "| Operating system |",
            "| Compiler |",
            "SUMMARY OF THE HDF5 CONFIGURATION",
        ):
            self.assertIn(words, report)
        self.assertNotIn("points at the caller", report)

        names = sorted(path.name for path in bundle.iterdir())
        expected = "REPORT.md chart.svg control.json memslope.h memslope_meter.c report.html"
        self.assertEqual(names, [*expected.split(), "result.json", "run.sh", "vlen_compound.c"])
        for name in names:
            self.assertIn(name, self.packing.stdout)
        self.memslope("report", bundle / "result.json", status=0)

    def test_small_leaks_and_pool_steps_show_and_one_step_does_not(self):
        bundle = self.bundle_of("leak", "heap", 32)
        self.assertIn("growing: heap changes by 32 B", self.run_script(bundle, status=1))
        beside = self.run_script(bundle, "heap_and_one_step", 32, status=1)
        self.assertIn("growing: heap changes by 32 B", beside)
        self.run_script(bundle, "heap", 6400, 200, status=1)
        once = self.run_script(bundle, "heap", 10**6, 400, status=0, env={"ITERATIONS": "99"})
        self.assertIn("+0 B", once)
        top = (bundle / "REPORT.md").read_text().splitlines()[2]
        self.assertIn("points at the caller", top)

    def test_a_late_one_time_cost_is_not_growth(self):
        bundle = self.bundle_of("steady", "once_later", 10**6, status=0)
        self.assertIn("no bug to report", self.packing.stdout)
        self.assertIn("unclear", self.run_script(bundle, status=0, env={"ITERATIONS": "16"}))
        self.run_script(bundle, "thread_churn", 100, status=0)

    def test_each_metric_is_judged(self):
        for scenario, amount, finding in (
            ("descriptor", 1, "fds changes by 1 "),
            ("thread", 1, "threads changes by 1 "),
            ("private_mapping", 65536, "mapped changes by 65536 B"),
            ("shared_mapping", 65536, "shared changes by 65536 B"),
            ("gauge", 3, "open widgets changes by 3 "),
        ):
            with self.subTest(scenario):
                bundle = self.bundle_of("leak", scenario, amount, iterations=128)
                self.assertIn(f"growing: {finding}", self.run_script(bundle, status=1))

    def test_every_allocation_call_is_counted(self):
        bundle = self.bundle_of("leak", "family", 4096, iterations=64)
        self.assertIn("changes by 40960 B", self.run_script(bundle, status=1))

    def test_quarantine_is_emulated(self):
        bundle = self.bundle_of("leak", "unless_reused", 64, options=["--quarantine"])
        self.run_script(bundle, status=1)
        script = bundle / "run.sh"
        script.write_text(script.read_text().replace("quarantine=268435456", "quarantine=0"))
        self.run_script(bundle, status=0)

    def test_growth_in_some_launches_is_sought_in_several(self):
        (self.folder / "tokens").write_text("nyn")
        bundle = self.bundle_of("leak", "by_token", 64, options=["--launches", 3])
        (bundle / "tokens").write_text("nnnyn")
        self.assertEqual(self.run_script(bundle, status=1).count("=> flat"), 3)

    def test_what_cannot_be_measured_is_neither_growth_nor_a_fix(self):
        bundle = self.bundle_of("marks", "ticks_only", 64)
        self.assertIn("failed with status 99", self.run_script(bundle, "unknown", status=2))
        self.assertIn("nothing could be measured", self.run_script(bundle, "never_ticks", status=2))
        self.assertIn("no such folder", self.run_script(bundle, status=2, env={"PREFIX": "absent"}))
        self.assertIn("did not build", self.run_script(bundle, status=2, env={"CC": "false"}))

    def install_step(self, headers="include", static=False):
        """Two versions of a library, of which the old one leaks, and a loop that calls it."""
        for name, body in (("old", "kept = malloc(48);"), ("new version", "")):
            prefix = self.folder / name
            (prefix / "lib").mkdir(parents=True)
            (prefix / headers).mkdir(parents=True)
            (prefix / headers / "step.h").write_text("void step(void);\n")
            code = f"#include <stdlib.h>\nvoid *kept;\nvoid step(void) {{ {body} }}\n"
            (prefix / "step.c").write_text(code)
            archive = "cc -c step.c && ar rc lib/libstep.a step.o"
            build = archive if static else "cc -shared -fPIC step.c -o lib/libstep.so"
            subprocess.run(build, shell=True, cwd=prefix, check=True)
        (self.folder / "loop.c").write_text(
            "#include <memslope.h>\n#include <step.h>\nint main(void) {\n"
            "for (long n = memslope_begin(9); n > 0; n--) { step(); memslope_tick(); } }\n"
        )

    def bundle_step(self, *flags):
        self.keep("case.json", "--prefix", "old", *flags, "--iterations", 256, "loop.c", status=1)
        return self.unpack("case.json")

    def test_prefix_picks_the_library(self):
        self.install_step()
        for flags in ([], ["--libs={prefix}/lib/libstep.so"]):
            with self.subTest(flags):
                bundle = self.bundle_step(*flags)
                report = (bundle / "REPORT.md").read_text()
                self.assertIn("For the maintainers of libstep.", report)
                self.run_script(bundle, status=1, env={"PREFIX": "../../old"})
                self.run_script(bundle, status=0, env={"PREFIX": str(self.folder / "new version")})

    def test_a_static_library_with_a_folder_of_headers_is_found(self):
        self.install_step(headers="include/step-1", static=True)
        bundle = self.bundle_step()
        self.run_script(bundle, status=1, env={"PREFIX": "../../old"})
        self.run_script(bundle, status=0, env={"PREFIX": "../../new version"})

    def test_a_source_that_is_not_packed_is_named(self):
        self.install_step()
        report = (self.bundle_step("--libs=old/step.c") / "REPORT.md").read_text()
        for text in (self.packing.stdout, report):
            self.assertIn("also compiles old/step.c, which is not packed", text)

    def test_a_gauge_with_an_unprintable_name_is_followed(self):
        bundle = self.bundle_of("named", "a\tb", iterations=64)
        self.assertIn(r"growing: a\x09b changes by 1 ", self.run_script(bundle, "a\tb", status=1))

    def test_arguments_stay_text(self):
        name = "$(touch a)`touch b`';touch c;'\"<x>&"
        bundle = self.bundle_of("named", name, "{n}")
        self.assertIn(f"growing: {name} changes by 1 ", self.run_script(bundle, status=1))
        self.assertEqual(list(bundle.glob("[abc]")), [])
        self.assertIn(name, "".join(ET.parse(bundle / "chart.svg").getroot().itertext()))


class ContentTest(BundleTest):
    def measure_named(self, source_text, *arguments, env=None):
        source = self.folder / "named.c"
        source.write_text(source_text + (PROGRAMS / "named.c").read_text())
        words = ("--iterations", 256, "--source", source, "--", program("named"), *arguments)
        return self.keep("case.json", *words, status=1, env=env)

    def rebundle(self, result, *others, env=None):
        (self.folder / "case.json").write_text(json.dumps(result))
        return self.unpack("case.json", *others, env=env)

    def assert_absent(self, *texts):
        packed = (self.folder / "bug.tar.gz").read_bytes()
        self.assertEqual(packed[3], 0, "the gzip header has a name or a comment")
        everything = gzip.decompress(packed).decode(errors="replace").lower()
        for text in texts:
            self.assertNotIn(text.lower(), everything)
        owners = {(one.uid, one.gid, one.uname, one.gname) for one in self.members}
        self.assertEqual(owners, {(0, 0, "", "")})

    def test_only_listed_settings_are_stored(self):
        secrets = {
            "AWS_SECRET_ACCESS_KEY": "planted-one",
            "UNLISTED": "planted-two",
            "HDF5_ANYTHING": "planted-three",
            "MPIR_CVAR_CH4_TOKEN": "planted-four",
            "OMPI_MCA_pml_ob1_x": "planted5Zk29vQ81LmXw7",
            "UCX_TLS": "planted://six",
        }
        env = {**secrets, "HDF5_USE_FILE_LOCKING": "FALSE"}
        result = self.measure_named("", env=env)
        self.assertNotIn("planted", json.dumps(result))
        self.assertEqual(result["environment"]["settings"]["HDF5_USE_FILE_LOCKING"], "FALSE")

        result["environment"]["settings"].update(secrets)
        result["environment"]["launcher"] = ["env", "UNLISTED=planted-two"]
        result["command"] += ["--password", "planted-7", "--token=planted-8", "x:planted-one"]
        bundle = self.rebundle(result, env=env)
        self.assert_absent("planted")
        self.assertIn("HDF5_USE_FILE_LOCKING=FALSE", (bundle / "run.sh").read_text())

    def test_names_and_paths_go_even_when_bundled_elsewhere(self):
        home = "/net/people/q7"
        comment = f"/* By Zelphia on kraken07, in {home}/src and {self.folder}/data. */\n"
        env = {"HOME": home, "USER": "zelphia"}
        result = self.measure_named(comment, "zelphia's gauge", f"{home}/in.h5", env=env)
        result["ranks"][0]["host"] = "kraken07.lab.example.org"
        result["environment"]["launcher"] = ["mpiexec", "--host", "kraken07:2,wyvern9:2"]
        result["metrics"]["shared"]["by_name"] = [
            {"name": "vader_segment.kraken07.0", "retained": 1}
        ]
        details = ["Package: Open MPI ottoline@gryphon Distribution", " Configure host: basilisk"]
        details += ["Uname information: Linux chimera 6.1", "CFLAGS: -I/home/barnaby/include"]
        library = {"name": "openmpi", "version": "4.1.4", "path": "/grant42/ompi/lib/libmpi.so.40"}
        result["libraries"] = [{**library, "details": details}]
        bundle = self.rebundle(result)

        self.assert_absent("zelphia", "kraken", "example.org", "wyvern", home, str(self.folder))
        self.assert_absent("ottoline", "gryphon", "basilisk", "chimera", "barnaby", "grant42")
        self.assert_absent(str(program("named").parent))
        self.assertIn("By USER on HOST", (bundle / "named.c").read_text())
        self.assertIn("growing: USER's gauge", self.run_script(bundle, status=1))

    def test_common_names_go_only_where_they_are_names(self):
        code = "/* The root of a vm. */ struct { struct { int x; } vm; } root;\n"
        code += "int get(void) { return root.vm.x; }\n"
        result = self.measure_named(code, "root@vm", "/root/in.h5", "segment.vm.0", "/rooted")
        result["environment"]["private"].update(user="root", host="vm", home="/root")
        result["ranks"][0]["host"] = "vm"
        bundle = self.rebundle(result)
        self.assertEqual((bundle / "named.c").read_text(), result["source"]["text"])
        packed = json.loads((bundle / "result.json").read_text())
        host = packed["ranks"][0]["host"]
        self.assertRegex(host, r"^HOST\d$")
        expected = ["named", f"USER@{host}", "/HOME/in.h5", f"segment.{host}.0", "/rooted"]
        self.assertEqual(packed["command"], expected)

    def test_no_name_leaves_the_folder(self):
        result = self.measure_named('#include "../common/extra.h"\n')
        result["source"].update(name="../../x.c", headers={"../common/extra.h": "", "/etc/x": ""})
        bundle = self.rebundle(result)
        for member in self.members:
            self.assertRegex(member.name, r"^bug(/[\w.]+)?$")
        self.assertIn('#include "extra.h"', next(bundle.glob("_*x.c")).read_text())

    def test_a_scan_gives_the_last_good_and_first_bad_version(self):
        verdicts = {"4.8.1": "flat", "4.9.0": "growing", "4.9.2": "growing", "4.9.3": "flat"}
        scan = {
            "format": 1,
            "versions": [{"version": name, "verdict": word} for name, word in verdicts.items()],
            "boundaries": [
                {"kind": "introduced", "before": "4.8.1", "after": "4.9.0"},
                {"kind": "fixed", "before": "4.9.2", "after": "4.9.3"},
            ],
            "result": self.measure_named(""),
        }
        bundle = self.rebundle(scan)
        report = (bundle / "REPORT.md").read_text()
        self.assertIn("Last good version: 4.8.1. First bad version: 4.9.0.", report)
        self.assertIn("Last bad version: 4.9.2. First good version: 4.9.3.", report)
        self.assertTrue((bundle / "run.sh").exists())

    def test_it_is_addressed_to_whoever_answers_for_the_memory(self):
        result = self.measure_named("")
        files = {"netcdf": "libnetcdf.so.19", "hdf5": "libhdf5.so.310", "openmpi": "libmpi.so.40"}
        result["libraries"] = [
            {"name": name, "version": "1.0", "path": f"/usr/lib/{file}"}
            for name, file in files.items()
        ]
        leaves = {"party": "intermediary", "evidence": "handles", "library": files["netcdf"]}
        for module, blame, project in (
            ("libhdf5.so.310", [], "HDFGroup/hdf5"),
            ("libhdf5.so.310", [leaves], "Unidata/netcdf-c"),
            ("mca_pml_ob1.so", [], "open-mpi/ompi"),
            ("libpmix.so.2", [], "open-mpi/ompi"),
        ):
            result["sites"][0].update(library=module, chain=[{"library": module}])
            report = (self.rebundle({**result, "blame": blame}) / "REPORT.md").read_text()
            self.assertIn(project, report.splitlines()[2])

    def test_missing_evidence_is_named(self):
        self.keep("bare.json", "--iterations", 256, "--", program("named"), status=1)
        self.assertFalse((self.unpack("bare.json") / "run.sh").exists())
        self.assertIn("--source", self.packing.stdout)
        script = {**self.measure_named(""), "source": {"name": "loop.jl", "text": "pass\n"}}
        self.assertEqual((self.rebundle(script) / "loop.jl").read_text(), "pass\n")
        self.assertIn("so there is no run.sh", self.packing.stdout)
        self.assertIn("-o ", self.memslope("bundle", "bare.json", status=2).stderr)
        self.keep("failed.json", "--", "false", status=4)
        run = self.memslope("bundle", "failed.json", "-o", "none.tar.gz", status=2)
        self.assertIn("failed or was skipped", run.stderr)
        self.assertFalse((self.folder / "none.tar.gz").exists())


if __name__ == "__main__":
    main()
