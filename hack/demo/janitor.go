package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// janitor waits for its input to close. It prints nothing until the sandbox is
// down, since its reader may be gone.
const janitor = `read -r _
if [ -d "$1/state" ]; then
	said=$(bin/atoll sandbox down --dir "$1" 2>&1) || { echo "$said"; exit 1; }
fi
rm -rf "$1"`

// startJanitor arranges for the sandbox in dir to be taken down, and dir
// deleted, when cleanUp is called or this process ends. The sandbox is detached,
// as a user's would be, so only a separate process can promise that.
func startJanitor(ctx context.Context, dir string) (cleanUp func() error, err error) {
	var output strings.Builder
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "sh", "-c", janitor, "sh", dir)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Out of reach of Ctrl-C.
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() error {
		if err := errors.Join(input.Close(), cmd.Wait()); err != nil {
			return fmt.Errorf("cleaning up %s: %w\n%s", dir, err, &output)
		}
		return nil
	}, nil
}
