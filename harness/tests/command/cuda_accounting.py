"""What the CUDA probe must count, on the stand-in driver and on a GPU alike."""

from support import program

GRANULE = 2 << 20
LEAKS = {
    "linear": ("device", 1000 + 20000 + 3 * 512),
    "pinned": ("cuda.pinned", 100 + 2000 + 4096),
    "arrays": ("device", 100 * 2 * 4 + 8 * 4 * 2 * 4 * 2 + (16 + 4 + 1) * 3),
    "pools": ("device", 300 + 5000),
    "host_pools": ("cuda.pinned", 2 * 700),
    "mapped": ("device", 2 * GRANULE),
    "retained": ("device", GRANULE),
    "reset": ("device", 300),
    "destroyed": ("device", 300),
    "threads": ("device", 4 * (100 + 200)),
}


class Accounting:
    def driver_calls(self, scenario, leak, env=None):
        """The status is not checked: a real driver's own heap may grow with what is leaked."""
        run = self.measure(
            *("--iterations", 64, "--", program("cuda/driver_calls"), scenario, leak),
            env={**self.driver_environment(), **(env or {})},
            status=None,
        )
        if run.status == 77:
            self.skipTest(run.result["reason"])
        self.assertIn(run.status, (0, 1, 3), run.text)
        return run

    def test_what_is_kept_is_counted_to_the_byte(self):
        for scenario, (metric, slope) in LEAKS.items():
            with self.subTest(scenario):
                run = self.driver_calls(scenario, 1)
                self.assertEqual((run.status, run.metric(metric)["slope"]), (1, slope))
                self.assertEqual(run.metric(metric)["retained"], 64 * slope)

    def test_what_is_given_back_leaves_nothing(self):
        for scenario in LEAKS:
            with self.subTest(scenario):
                run = self.driver_calls(scenario, 0)
                for metric in run.metric("device"), run.metric("cuda.pinned"):
                    self.assertEqual((metric["verdict"], metric["retained"]), ("flat", 0))

    def test_the_sites_are_the_calls_that_leak(self):
        sites = self.driver_calls("linear", 1).result["sites"]
        sites = [site for site in sites if site["metric"] == "device"]
        self.assertEqual([site["slope"] for site in sites], [20000, 1536, 1000])
        for site in sites:
            self.assertIn("linear", [frame["function"] for frame in site["frames"]])

    def test_max_growth_stops_a_leak_on_the_device(self):
        words = ("--iterations", 100_000, "--max-growth", "64MiB", program("cuda/driver_calls"))
        run = self.measure(*words, "mapped", 1, env=self.driver_environment(), status=1)
        self.assertEqual(run.metric("device")["slope"], 2 * GRANULE)
        self.assertLess(run.metric("device")["retained"], (64 << 20) + 8 * GRANULE)

    def test_no_device_leaves_the_probe_out(self):
        words = ("--iterations", 64, "--no-device", program("cuda/driver_calls"), "linear", 1)
        run = self.measure(*words, env=self.driver_environment(), status=None)
        self.assertIn("heap", run.result["metrics"])
        self.assertNotIn("device", run.result["metrics"])
        self.assertIs(run.result["options"]["no_device"], True)
        self.assertNotIn("cuda", [probe["name"] for probe in run.result["probes"]])
