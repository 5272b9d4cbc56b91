package sandbox

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// containerLog is the file that kwokLogs names.
const containerLog = "containers.txt"

//go:embed config/kwok-logs.yaml
var kwokLogs string

// writeKwokConfig says how a member's kubelets are played.
func (c cluster) writeKwokConfig() error {
	documents := []string{kwokStages, kwokMetrics, kwokLogs}
	for _, m := range c.sandbox.record.Members {
		if m.Name == c.name && m.Kwok != "" {
			documents = append(documents, m.Kwok)
		}
	}
	return errors.Join(
		c.write(kwokConfigFile, []byte(strings.Join(documents, "---\n"))),
		c.write(containerLog, logRecords("This container is simulated: nothing runs in the sandbox.")),
	)
}

// AppendLog adds text to the log that all of a member's containers share.
func (s *Sandbox) AppendLog(name, text string) error {
	if err := checkName(name, s.clusterNames()); err != nil {
		return err
	}
	file, err := os.OpenFile(s.cluster(name).file(containerLog), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(logRecords(text))
	return errors.Join(err, file.Close())
}

// logRecords returns text as a container runtime stores it.
func logRecords(text string) (records []byte) {
	for line := range strings.Lines(text) {
		records = fmt.Appendf(records, "%s stdout F %s\n", time.Now().UTC().Format(time.RFC3339Nano), strings.TrimSuffix(line, "\n"))
	}
	return records
}
