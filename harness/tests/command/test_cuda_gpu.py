"""The CUDA probe on a real GPU."""

import ctypes

from cuda_accounting import Accounting
from support import CommandTest, main, program


class OnGpu(Accounting, CommandTest):
    def setUp(self):
        try:
            error = ctypes.CDLL("libcuda.so.1").cuInit(0)
        except OSError as missing:
            self.skipTest(f"no NVIDIA driver: {missing}")
        if error:
            self.skipTest(f"no usable GPU: cuInit gave error {error}")
        super().setUp()

    def driver_environment(self):
        return {}

    def test_the_reproducer_under_a_shared_and_a_static_runtime(self):
        for name in "device_leak", "device_leak_static":
            with self.subTest(name):
                words = ["--iterations", 2048, "--", program(f"cuda/{name}")]
                run = self.measure(*words, status=1)
                self.assertEqual(run.metric("device")["slope"], 16384)
                [site] = [site for site in run.result["sites"] if site["metric"] == "device"]
                self.assertIn("step", [frame["function"] for frame in site["frames"]])
                control = self.measure(*words, "control", status=0)
                self.assertEqual(control.metric("device")["verdict"], "flat")


if __name__ == "__main__":
    main()
