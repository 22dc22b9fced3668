package lsp_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gradvet/internal/cases"
)

var (
	benchProject = flag.String("project", "", "the folder that BenchmarkKeystroke opens (default: the example)")
	benchLines   = flag.String("lines", "train.py:14,model/memory.py:14", "the statements that it types above, as FILE:LINE,...")
	benchPrefix  = flag.String("prefix", "", "what it types before each statement, such as #")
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
			times, memory := typeInto(b, binary, project, name, line-1)
			slices.Sort(times)
			p95 := times[len(times)*95/100]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cold.Seconds()*1000, "cold-check-ms")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(p95.Seconds()*1000, "p95-ms")
			b.ReportMetric(p95.Seconds()/cold.Seconds(), "p95/cold")
			b.ReportMetric(slices.Max(memory[:(len(memory)+1)/2]), "MB-first-half")
			b.ReportMetric(slices.Max(memory[len(memory)/2:]), "MB-second-half")
		})
	}
}

// coldCheck gives the median time of `gradvet check`.
func coldCheck(b *testing.B, binary, project string) time.Duration {
	times := make([]time.Duration, 5)
	for i := range times {
		command, start := exec.Command(binary, "check", project), time.Now()
		if output, err := command.CombinedOutput(); err != nil && command.ProcessState.ExitCode() != 1 {
			b.Fatalf("%v\n%s", err, output)
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// typeInto gives the time of each key, and the server's resident megabytes after each statement.
func typeInto(b *testing.B, binary, project, name string, line int) (times []time.Duration, memory []float64) {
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
	c.pull(name, "")
	statement, typed := "", 0
	for b.Loop() {
		start := time.Now()
		if typed == len(statement) {
			// No statement comes twice, so that no cache can know the text.
			c.edit(name, between(line, len(indent), line, len(indent)+typed), "")
			statement, typed = *benchPrefix+fmt.Sprintf("v%d = max(0.5, %[1]d) * len([1, 2])", len(times)), 0
		}
		c.edit(name, at(line, len(indent)+typed), statement[typed:typed+1])
		c.pull(name, "")
		times = append(times, time.Since(start))
		if typed++; typed == 1 {
			memory = append(memory, residentMegabytes(c, server.Process.Pid))
		}
		c.heard = nil
	}
	c.response(c.request("shutdown", nil))
	c.notify("exit", nil)
	c.must(server.Wait())
	return times, memory
}

func residentMegabytes(c *client, pid int) float64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kibibytes, parseErr := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	c.must(errors.Join(err, parseErr))
	return kibibytes * 1024 / 1e6
}
