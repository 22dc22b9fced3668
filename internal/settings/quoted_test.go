package settings

import "testing"

func TestCommandsInQuotations(t *testing.T) {
	for markdown, want := range map[string]string{
		"> python train.py --a":                            "train.py --a",
		"> GPUS=0 \\\\\\\n> python train.py \\\n> --b":     "GPUS=0 train.py --b",
		"> It's simple:\n> python train.py c\n> Then wait": "train.py c",
		"> Run `python train.py d` first":                  "train.py d",
		"> We call python train.py for this":               "",
		"> train.py holds the loop":                        "",
	} {
		expect(t, markdown, showLaunches(LaunchesIn(projectWith("README.md", markdown), "README.md")), want)
	}
}
