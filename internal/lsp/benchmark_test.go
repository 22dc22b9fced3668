package lsp_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gradvet/internal/cases"
)

var (
	benchProject   = flag.String("project", "", "the folder that BenchmarkKeystroke opens (default: the example)")
	benchLines     = flag.String("lines", "train.py:14,model/memory.py:14", "the statements that it types above, as FILE:LINE,...")
	benchStatement = flag.String("statement", "vN = torch.relu(torch.ones(N))", "what it types, with a new number for each N")
	benchColdRuns  = flag.Int("cold-runs", 5, "how many cold checks it takes the median of")
)

// BenchmarkKeystroke types statements into a file, key by key, and times each key until its diagnostics arrive.
// It runs the real binary. Its pull for diagnostics ends the debounce, as any request does.
func BenchmarkKeystroke(b *testing.B) {
	project := *benchProject
	if project == "" {
		project = filepath.Join(cases.Repository(b), "testdata", "example")
	}
	binary := filepath.Join(b.TempDir(), "gradvet.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "gradvet/cmd/gradvet").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	cold := coldCheck(b, binary, project)
	for place := range strings.SplitSeq(*benchLines, ",") {
		name, number, _ := strings.Cut(place, ":")
		line, _ := strconv.Atoi(number)
		b.Run(name, func(b *testing.B) {
			keys, memory := typeInto(b, binary, project, name, line-1)
			b.ReportMetric(0, "ns/op")
			report(b, "", cold.wall, keys.wall)
			if runtime.GOOS == "linux" {
				report(b, "cpu-", cold.cpu, keys.cpu)
			}
			b.ReportMetric(slices.Max(memory[:(len(memory)+1)/2]), "MB-first-half")
			b.ReportMetric(slices.Max(memory[len(memory)/2:]), "MB-second-half")
		})
	}
}

// timings are by the clock, and in CPU time, which other load on the machine changes less.
type timings struct{ wall, cpu []time.Duration }

func (t *timings) add(wall, cpu time.Duration) {
	t.wall, t.cpu = append(t.wall, wall), append(t.cpu, cpu)
}

func report(b *testing.B, prefix string, cold, keys []time.Duration) {
	percentile := func(times []time.Duration, percent int) float64 {
		return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1000
	}
	b.ReportMetric(percentile(cold, 50), prefix+"cold-ms")
	b.ReportMetric(percentile(keys, 50), prefix+"p50-ms")
	b.ReportMetric(percentile(keys, 95), prefix+"p95-ms")
	b.ReportMetric(percentile(keys, 95)/percentile(cold, 50), prefix+"p95/cold")
}

func coldCheck(b *testing.B, binary, project string) (runs timings) {
	for range *benchColdRuns {
		command, start := exec.Command(binary, "check", project), time.Now()
		if output, err := command.CombinedOutput(); err != nil && command.ProcessState.ExitCode() != 1 {
			b.Fatalf("%v\n%s", err, output)
		}
		runs.add(time.Since(start), command.ProcessState.UserTime()+command.ProcessState.SystemTime())
	}
	return runs
}

// cpuTime gives what a running process has used so far, on Linux.
func cpuTime(pid int) (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var used time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &used)
		sum += used
	}
	return sum
}

// typeInto gives the time of each key, and the server's resident megabytes after each statement.
func typeInto(b *testing.B, binary, project, name string, line int) (keys timings, memory []float64) {
	server := exec.CommandContext(b.Context(), binary, "server")
	server.Stderr = os.Stderr
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	c := newClient(b, project, input, output)
	text, readErr := os.ReadFile(c.path(name))
	c.must(errors.Join(inputErr, outputErr, readErr, server.Start()))
	lines := strings.Split(string(text), "\n")
	if line < 0 || line >= len(lines) {
		b.Fatalf("%s has no line %d", name, line+1)
	}
	indent := lines[line][:len(lines[line])-len(strings.TrimLeft(lines[line], " \t"))]

	c.initialize(capable(puller))
	c.open(name, string(text))
	c.edit(name, at(line, 0), indent+"\n")
	c.ask("workspace/diagnostic", object{"previousResultIds": []object{}}, new(object))
	statement, typed := "", 0
	for b.Loop() {
		used, start := cpuTime(server.Process.Pid), time.Now()
		if typed == len(statement) {
			// No statement comes twice, so that no cache can know the text.
			c.edit(name, between(line, len(indent), line, len(indent)+typed), "")
			statement, typed = strings.ReplaceAll(*benchStatement, "N", strconv.Itoa(len(keys.wall))), 0
		}
		c.edit(name, at(line, len(indent)+typed), statement[typed:typed+1])
		c.pull(name, "")
		keys.add(time.Since(start), cpuTime(server.Process.Pid)-used)
		if typed++; typed == 1 {
			memory = append(memory, residentMegabytes(c, server.Process.Pid))
		}
		c.heard = nil
	}
	c.response(c.request("shutdown", nil))
	c.notify("exit", nil)
	c.must(server.Wait())
	return keys, memory
}

func residentMegabytes(c *client, pid int) float64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kibibytes, parseErr := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	c.must(errors.Join(err, parseErr))
	return kibibytes * 1024 / 1e6
}
