package process

import (
	"fmt"
	"os"
	"sync"
	"syscall"
)

// A Lifeline ties programs to the life of one holder, whichever process starts
// them. It is the path of a named pipe that only the holder has open for
// writing, so the kernel tells every reader when the holder dies, however it dies.
type Lifeline string

// Hold creates the lifeline and holds it until letGo is called or this process ends.
func (l Lifeline) Hold() (letGo func() error, err error) {
	if err := syscall.Mkfifo(string(l), 0o600); err != nil {
		return nil, fmt.Errorf("create %s: %w", l, err)
	}
	// A bare descriptor, because the garbage collector would close an os.File.
	fd, err := syscall.Open(string(l), syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", l, err)
	}
	return sync.OnceValue(func() error { return syscall.Close(fd) }), nil
}

// follow returns a file on which a read blocks for as long as the lifeline is held.
func (l Lifeline) follow() (*os.File, error) {
	// A blocking open would hang if the holder were gone already.
	fd, err := syscall.Open(string(l), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(fd, false)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", l, err)
	}
	return os.NewFile(uintptr(fd), string(l)), nil
}
