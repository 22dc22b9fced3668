// Gradvet finds where a PyTorch training job will crash, without running it.
package main

import (
	"context"
	"os"

	"gradvet/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
