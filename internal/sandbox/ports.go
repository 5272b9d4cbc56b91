package sandbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const loopback = "127.0.0.1"

// Ports lie below the ephemeral ranges of Linux and macOS, so that no outgoing
// connection takes the port of a stopped server.
const (
	firstPort = 20000
	lastPort  = 29999
	blockSize = 10
)

// A portBlock is the first of the consecutive ports that one cluster uses.
type portBlock int

// A portUse is an offset into a portBlock.
type portUse int

const (
	etcdPort portUse = iota
	etcdPeerPort
	apiServerPort
	controllerManagerPort
	schedulerPort
	kwokPort
	metricsServerPort
	managerMetricsPort
	managerHealthPort
	managerAPIPort

	// The hub has no scheduler.
	hpaControllerPort = schedulerPort
)

func (b portBlock) number(use portUse) int     { return int(b) + int(use) }
func (b portBlock) port(use portUse) string    { return strconv.Itoa(b.number(use)) }
func (b portBlock) address(use portUse) string { return net.JoinHostPort(loopback, b.port(use)) }
func (b portBlock) url(use portUse) string     { return "https://" + b.address(use) }

// reservePorts finds a block that nothing listens on. The user's other sandboxes
// keep off it for as long as some process has the returned file open.
func reservePorts(ctx context.Context) (portBlock, *os.File, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("atoll-ports-%d", os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, nil, err
	}
	// A random order makes a clash unlikely with sandboxes that do not see these locks.
	for _, i := range rand.Perm((lastPort - firstPort + 1) / blockSize) {
		if err := context.Cause(ctx); err != nil {
			return 0, nil, err
		}
		block := portBlock(firstPort + i*blockSize)
		lock, err := os.OpenFile(filepath.Join(dir, strconv.Itoa(int(block))), os.O_RDONLY|os.O_CREATE, 0o600)
		if err != nil {
			return 0, nil, err
		}
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && block.free(ctx) {
			return block, lock, nil
		}
		_ = lock.Close()
	}
	return 0, nil, fmt.Errorf("no %d consecutive ports are free on %s between %d and %d", blockSize, loopback, firstPort, lastPort)
}

func (b portBlock) free(ctx context.Context) bool {
	for use := range portUse(blockSize) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", b.address(use))
		if err != nil || listener.Close() != nil {
			return false
		}
	}
	return true
}
