package cli

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestServerExitStatus(t *testing.T) {
	frame := func(fields string) string {
		body := `{"jsonrpc":"2.0",` + fields + `}`
		return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	initialize := frame(`"id":1,"method":"initialize","params":{"capabilities":{}}`)
	shutdown, exit := frame(`"id":2,"method":"shutdown"`), frame(`"method":"exit"`)
	for input, want := range map[string]int{
		initialize + shutdown + exit: 0,
		initialize + exit:            1,
		initialize:                   1,
		initialize + "not\r\n\r\nthe protocol\r\n\r\n": 2,
	} {
		var stdout, stderr bytes.Buffer
		status := Main(t.Context(), []string{"server", "--stdio"}, strings.NewReader(input), &stdout, &stderr)
		if status != want || !strings.Contains(stdout.String(), `"version":"`+Version+`"`) {
			t.Errorf("input %q gave status %d, want %d\nstdout: %s\nstderr: %s", input, status, want, &stdout, &stderr)
		}
	}
}
