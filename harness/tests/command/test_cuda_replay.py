"""The CUDA probe, fed by stand-ins that replay the driver's callbacks."""

import json
import re

from cuda_accounting import Accounting
from support import CommandTest, main, program


def stand_in(name):
    return str(program("cuda/driver_calls").with_name(name))


class Replay(Accounting, CommandTest):
    def driver_environment(self):
        return {"LD_LIBRARY_PATH": f"{stand_in('cuda')}:{stand_in('cupti')}"}

    def assert_off(self, why, **env):
        run = self.driver_calls("linear", 1, env)
        self.assertNotIn("device", run.result["metrics"])
        self.assertIn(why, json.dumps(run.result))
        self.assertIn(why, run.text)

    def test_cupti_has_another_client(self):
        self.assert_off("CUPTI cannot attach: CUPTI_ERROR_MULTIPLE", REPLAY_CUPTI="refuse")

    def test_the_driver_is_older_than_cupti(self):
        self.assert_off("the driver is for CUDA 11.8", REPLAY_CUPTI="fail", REPLAY_VERSION="11080")

    def test_without_a_gpu_there_is_nothing_to_miss(self):
        run = self.driver_calls("linear", 1, {"REPLAY_CUPTI": "fail", "REPLAY_DEVICES": "0"})
        self.assertNotIn("device", run.result["metrics"])
        self.assertNotIn("CUPTI", run.text)

    def test_a_constructor_starts_the_driver(self):
        words = ("--iterations", 64, program("cuda/driver_calls_early"), "pools", 1)
        run = self.measure(*words, env=self.driver_environment(), status=1)
        self.assertEqual(run.metric("device")["slope"], 5300)

    def test_the_programs_own_profiler_has_its_way(self):
        for order, why in ("before", "a profiler has it"), ("after", "has its own profiler"):
            with self.subTest(order):
                words = ("--iterations", 64, program("cuda/profiled"), order)
                run = self.measure(*words, env=self.driver_environment(), status=0)
                self.assertNotIn("device", run.result["metrics"])
                self.assertIn(why, run.text)

    def test_the_driver_is_in_a_baseline_that_need_not_name_it(self):
        words = ("--baseline", "b.json", program("cuda/driver_calls"), "pools", 1)
        how = {"env": self.driver_environment(), "status": 0}
        run = self.measure("--iterations", 64, "--update-baseline", *words, **how)
        libraries = {library["name"]: library["version"] for library in run.result["libraries"]}
        self.assertEqual(libraries, {"cuda-driver": "999.1.02"})

        path = self.folder / "b.json"
        recorded = path.read_text()
        path.write_text(recorded.replace("999.1.02", "575.57.08"))
        self.assertEqual(self.measure(*words, **how).result["baseline"]["match"], "other version")
        path.write_text(re.sub(r'"cuda-driver": "[^"]*"', "", recorded))
        self.assertEqual(self.measure(*words, **how).result["baseline"]["match"], "exact")

    def test_no_device_cannot_be_gated(self):
        run = self.measure("--no-device", "--gate", "device", program("leak"), status=2)
        self.assertIn("which --no-device leaves out", run.stderr)

    def test_cupti_attaches_and_reports_nothing(self):
        self.assert_off("CUPTI reports no calls", REPLAY_CUPTI="mute")

    def test_another_tool_is_injected(self):
        self.assert_off("may name another tool", CUDA_INJECTION64_PATH="libm.so.6")

    def test_the_real_cupti_refuses_a_driver_that_is_none(self):
        self.assert_off("CUPTI cannot attach: CUPTI_ERROR_", LD_LIBRARY_PATH=stand_in("cuda"))

    def test_a_program_without_cuda_has_no_device_metric(self):
        run = self.measure(
            "--iterations", 64, "--", program("leak"), "private_mapping", 4096, status=1
        )
        self.assertNotIn("device", run.result["metrics"])
        self.assertNotIn("CUPTI", run.text)


if __name__ == "__main__":
    main()
