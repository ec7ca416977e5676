"""The CUDA probe, fed by stand-ins that replay the driver's callbacks."""

import json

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
