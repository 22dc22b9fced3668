package check

import (
	"os"
	"strings"
)

// StackVariable names the environment variable that asks for the stack of each internal error.
const StackVariable = "GRADVET_BACKTRACE"

// DescribeFailure words an internal error for the user. Its text is one line, followed by a stack if there is one.
// The stack that is returned is empty unless the user has asked for it.
func DescribeFailure(text string) (line, stack string) {
	cause, stack, _ := strings.Cut(text, "\n")
	line = "internal error: " + cause + ". This is a bug: please report it in the issues of gradvet's repository"
	if asked := os.Getenv(StackVariable); asked == "" || asked == "0" {
		return line + ", with the stack that " + StackVariable + "=1 adds.", ""
	}
	return line + ".", stack
}
