package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// outputFormat is the value of --output.
type outputFormat string

const (
	outputText outputFormat = "text"
	outputJSON outputFormat = "json"
	outputYAML outputFormat = "yaml"
)

func addOutputFlag(cmd *cobra.Command) *outputFormat {
	format := new(outputText)
	cmd.Flags().VarP(format, "output", "o", "text, json or yaml")
	formats := []cobra.Completion{string(outputText), string(outputJSON), string(outputYAML)}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return format
}

func (f *outputFormat) String() string { return string(*f) }

func (*outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(value string) error {
	switch format := outputFormat(value); format {
	case outputText, outputJSON, outputYAML:
		*f = format
		return nil
	default:
		return errors.New("must be text, json or yaml")
	}
}

// encode returns value in the format, which for outputText is text.
func encode[T any](format outputFormat, value T, text string) (string, error) {
	switch format {
	case outputJSON:
		data, err := json.MarshalIndent(value, "", "  ")
		return string(data) + "\n", err
	case outputYAML:
		data, err := yaml.Marshal(value)
		return string(data), err
	default:
		return text, nil
	}
}

// printAs writes what encode returns.
func printAs[T any](out io.Writer, format outputFormat, value T, text string) error {
	encoded, err := encode(format, value, text)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, encoded)
	return err
}
