"""Groups of ranks and totals for each node, under a launcher that only numbers its processes."""

from support import CommandTest, main, program

# The record's host name starts at byte 32. Each four ranks are given a node of their own.
LAUNCHER = """
rank=0
for leak in $LEAKS; do
    PMI_RANK=$rank PMI_SIZE=$(echo $LEAKS | wc -w) "$@" $(echo $leak | tr : ' ') || exit
    for word; do case $word in MEMSLOPE_FOLDER=*) folder=${word#*=};; esac; done
    printf 'node%d\\0' $((rank / 4)) | dd of=$(echo $folder/$rank.*.record) \
        bs=1 seek=32 conv=notrunc
    rank=$((rank + 1))
done 2>/dev/null
"""
NOTHING = "heap:1:1000000"


class RankGroups(CommandTest):
    def on_ranks(self, *leaks, status=1):
        return self.measure(
            *("--launcher", self.script("launch", LAUNCHER), "--iterations", 500),
            *("--", program("leak")),
            env={"LEAKS": " ".join(leaks)},
            status=status,
        )

    def test_ranks_are_grouped_by_what_grows_and_how_fast(self):
        run = self.on_ranks(
            *("heap:1000", "heap:10", "heap:12", NOTHING, NOTHING, "heap:11", NOTHING),
            "private_mapping:4096",
        )
        groups = [
            (
                group["ranks"],
                group["verdict"],
                {k: v["slopes"] for k, v in group["metrics"].items()},
            )
            for group in run.result["rank_groups"]
        ]
        self.assertEqual(
            groups,
            [
                ("7", "growing", {"mapped": [4096, 4096]}),
                ("0", "growing", {"heap": [1000, 1000]}),
                ("1-2,5", "growing", {"heap": [10, 12]}),
                ("3-4,6", "flat", {}),
            ],
        )
        self.assertRegex(
            run.text, r"ranks 1-2,5 +growing +heap 10 B to 12 B\n +ranks 3-4,6 +flat\n"
        )

        nodes = [
            (node["host"], node["ranks"], node["metrics"]["heap"]) for node in run.result["nodes"]
        ]
        self.assertEqual(
            nodes,
            [
                ("node0", "0-3", {"slope": 1022, "retained": 511000}),
                ("node1", "4-7", {"slope": 11, "retained": 5500}),
            ],
        )
        self.assertRegex(run.text, r"node1 +ranks 4-7 +11 B +4.1 kB\n +node0 ")

    def test_ranks_that_all_pass_are_one_group_and_need_no_table(self):
        run = self.on_ranks(NOTHING, NOTHING, NOTHING, status=0)
        self.assertEqual(
            run.result["rank_groups"],
            [{"ranks": "0-2", "count": 3, "verdict": "flat", "metrics": {}}],
        )
        self.assertNotIn("ranks alike", run.text)


if __name__ == "__main__":
    main()
