"""FILE.cu. The case needs no GPU: it is built with a kernel, and leaks on the host."""

import shutil
import subprocess

from support import CommandTest, main

CASE = """#include <memslope.h>

__global__ void fill(float *values) { values[threadIdx.x] = 1; }

int main(int argc, char **)
{
    for (long i = memslope_begin(64); i > 0; i--) {
        float *values = new float[25];
        if (argc > 1)
            fill<<<1, 25>>>(values);
        memslope_tick();
    }
}
"""


class Source(CommandTest):
    def write(self, name):
        (self.folder / name).write_text(CASE)
        return name

    def test_it_is_compiled_measured_and_bundled(self):
        if not shutil.which("nvcc"):
            self.skipTest("nvcc is not on the PATH")
        result = self.measure("--iterations", 256, self.write("my case.cu"), status=1).result
        self.assertEqual(result["metrics"]["heap"]["slope"], 100)
        self.assertEqual(result["sites"][0]["caller"]["line"], 8)
        self.assertEqual(result["source"]["needs"], ["cuda"])
        self.assertIn("cuda", [library["name"] for library in result["libraries"]])

        self.finish(self.start("bundle", "result.json", "-o", "case.tar.gz"), 0)
        shutil.unpack_archive(self.folder / "case.tar.gz", self.folder / "unpacked")
        [script] = (self.folder / "unpacked").glob("*/run.sh")
        ran = subprocess.run(["sh", script], capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 1, ran.stdout + ran.stderr)

    def test_without_nvcc_the_variable_is_named(self):
        run = self.measure(self.write("case.cu"), env={"CUDACXX": "no-such-nvcc"}, status=2)
        self.assertIn("CUDACXX", run.stderr)

    def test_a_name_that_nvcc_would_give_to_a_shell_is_refused(self):
        run = self.measure(self.write("cost$1.cu"), status=2)
        self.assertIn("nvcc passes names through a shell", run.stderr)


if __name__ == "__main__":
    main()
