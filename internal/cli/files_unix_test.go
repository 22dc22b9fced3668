//go:build unix

package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"gradvet/internal/check/checktest"
)

func TestNewFilesObeyTheUmask(t *testing.T) {
	enter(t, files{"a.py": "crash()"})
	defer syscall.Umask(syscall.Umask(0))
	for umask, want := range map[int]os.FileMode{0o077: 0o600, 0o002: 0o664} {
		syscall.Umask(umask)
		name := "report" + strconv.Itoa(umask)
		dictated(t, "", "check -q -o "+name).expect(t, 1, "", "")
		if info, err := os.Stat(name); err != nil || info.Mode() != want {
			t.Errorf("the umask %o gave %v, %v", umask, info, err)
		}
	}
}

func TestFixKeepsHardLinks(t *testing.T) {
	enter(t, files{"a.py": "crash()"})
	if err := errors.Join(os.Link("a.py", "b.py"), os.Link("a.py", "unchecked")); err != nil {
		t.Fatal(err)
	}
	dictated(t, "", "check --fix").expect(t, 0, "", "2 fixed")
	if got := checktest.Read(t, ".", "unchecked"); got != "fine()" {
		t.Errorf("the link holds %q", got)
	}
}

func TestWritingThroughADanglingLink(t *testing.T) {
	enter(t, files{"a.py": "crash()", "shared/README": "", "ci/README": ""})
	err := errors.Join(os.Symlink("ci/next", "known.json"), os.Symlink("../shared/real.json", "ci/next"), os.Symlink("loop", "loop"))
	if err != nil {
		t.Fatal(err)
	}
	dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
	dictated(t, "", "check --baseline shared/real.json").expect(t, 0, "", "1 in the baseline")
	dictated(t, "", "check --write-baseline loop").expect(t, 2, "", "will not write over loop")
}

func TestReportToOurOwnRedirectedOutputKeepsTheLog(t *testing.T) {
	enter(t, files{"a.py": "", "job.log": "earlier\n"})
	log, err := os.OpenFile("job.log", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	status := Main(t.Context(), []string{"check", "--output-format", "gitlab", "-o", "/dev/fd/" + strconv.Itoa(int(log.Fd()))}, nil, log, io.Discard)
	if got := checktest.Read(t, ".", "job.log"); log.Close() != nil || status != 0 || got != "earlier\n[]\n" {
		t.Errorf("got %d and %q", status, got)
	}
}

func TestSignalWaitsForTheWrite(t *testing.T) {
	const variable = "GRADVET_TEST_SIGNAL"
	if number, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		t.Fatal(uninterrupted(func() error {
			err := syscall.Kill(os.Getpid(), syscall.Signal(number))
			time.Sleep(100 * time.Millisecond)
			return errors.Join(err, os.WriteFile("done", []byte("whole"), 0o644))
		}))
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.Command(self, "-test.run", "^TestSignalWaitsForTheWrite$")
	child.Dir, child.Env = t.TempDir(), append(os.Environ(), variable+"="+strconv.Itoa(int(syscall.SIGTERM)))
	output, _ := child.CombinedOutput()
	if status, _ := child.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGTERM || checktest.Read(t, child.Dir, "done") != "whole" {
		t.Errorf("it ended with %v: %s", child.ProcessState, output)
	}
}
