package cli

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/lsp"
)

// statusNoShutdown is what the protocol prescribes for an exit without a shutdown request.
const statusNoShutdown = 1

func (a *app) serverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "server",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			tuneForServer()
			options := lsp.Options{
				Version: Version, NewChecker: check.New, Log: a.stderr,
				Debounce: 5 * time.Millisecond, Rest: 300 * time.Millisecond, Hold: time.Second, Poll: time.Second,
			}
			if cache, err := os.UserCacheDir(); err == nil {
				options.Pages = filepath.Join(cache, "gradvet", Version, "rules")
			}
			err := profiled(func() error { return lsp.Serve(command.Context(), a.stdin, a.stdout, options) })
			if errors.Is(err, lsp.ErrNoShutdown) {
				a.warn("%v", err)
				a.status = statusNoShutdown
				return nil
			}
			return err
		},
	}
	command.Flags().Bool("stdio", true, "accepted for the clients that pass it")
	return command
}
