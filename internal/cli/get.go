package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/cli/listing"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// The formats that only a listing has.
const (
	outputWide outputFormat = "wide"
	outputName outputFormat = "name"
)

type getCommand struct {
	*viewFlags
	query         listing.Query
	format        outputFormat
	allNamespaces bool
}

func newGetCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get KIND[,KIND...] [NAME...]",
		Short: "List objects of any kind across the members",
		Long: `List objects in all members, with your own rights in each, and a CLUSTER column. A member
that is silent or refuses you is named, and the exit code is then 3, or 1 if none answered.`,
		Example: `  atoll get pods -n shop -l app=web
  atoll get deploy/web svc/web -o yaml
  atoll get nodes --cluster paris,oslo -o wide`,
	}
	c := &getCommand{viewFlags: addViewFlags(cmd, streams)}
	formats := []string{string(outputText), string(outputWide), string(outputName), string(outputJSON), string(outputYAML)}
	format := cmd.Flags().StringP("output", "o", string(outputText), "one of "+strings.Join(formats, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "list the objects of every namespace")
	cmd.Flags().StringVarP(&c.query.Labels, "selector", "l", "", "a label selector, as for kubectl")
	cmd.Flags().StringVar(&c.query.Fields, "field-selector", "", "a field selector, as for kubectl")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if !slices.Contains(formats, *format) {
			return usageError{fmt.Errorf("--output must be one of %s", strings.Join(formats, ", "))}
		}
		c.format = outputFormat(*format)
		c.query.Whole = c.format == outputJSON || c.format == outputYAML
		if c.query.Targets, err = listing.ParseTargets(args); err == nil {
			err = c.query.Validate()
		}
		if err != nil {
			return usageError{err}
		}
		return c.run(cmd.Context())
	}
	return cmd
}

func (c *getCommand) run(ctx context.Context) error {
	hub, err := c.proxy()
	if err != nil {
		return err
	}
	if !c.allNamespaces {
		if c.query.Namespace, err = c.chosenNamespace(); err != nil {
			return err
		}
	}
	members := c.clusters
	if len(members) == 0 {
		if members, err = hub.Members(ctx); err != nil {
			return err
		}
	}
	found := listing.Listing{Query: c.query, Answers: proxied.Ask(ctx, hub, members, c.timeout, c.query.Read)}
	if err := c.print(found); err != nil {
		return err
	}
	remarks, absent := found.Absences()
	for _, remark := range remarks {
		progress(c.streams).Print(remark)
	}
	return errors.Join(absent, partly(proxied.Gaps(found.Answers)))
}

func (c *getCommand) print(found listing.Listing) error {
	var out string
	switch c.format {
	case outputName:
		out = found.Names()
	case outputText, outputWide:
		out = found.Tables(c.format == outputWide)
	default:
		return printAs(c.streams.Out, c.format, found.Objects(), "")
	}
	_, err := io.WriteString(c.streams.Out, out)
	return err
}
