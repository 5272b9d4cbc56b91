package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/install"
	"github.com/atoll-fleet/atoll/internal/version"
)

const (
	answerTimeout     = 10 * time.Second
	completionTimeout = 2 * time.Second
)

// hubFlags choose the hub, as kubectl's flags choose a cluster.
type hubFlags struct {
	streams                        genericiooptions.IOStreams
	kubeconfig, context, namespace string
}

// addHubFlags adds the flags to cmd. As with kubectl, a command that concerns no
// namespace accepts one, so that one alias serves all commands.
func addHubFlags(cmd *cobra.Command, streams genericiooptions.IOStreams) *hubFlags {
	f := &hubFlags{streams: streams}
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the hub's kubeconfig (default $KUBECONFIG, else ~/.kube/config)")
	flags.StringVar(&f.context, "context", "", "the hub's context (default the current one)")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the namespace on the hub (default the context's)")
	flags.Lookup("namespace").Hidden = true
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("context", completeContexts(func() string { return f.kubeconfig })))
	return f
}

func loadingRules(kubeconfig string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	return rules
}

func (f *hubFlags) loader() clientcmd.ClientConfig {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loadingRules(f.kubeconfig), &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

func (f *hubFlags) config() (*rest.Config, error) {
	config, err := f.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no hub is chosen: use --kubeconfig, --context or $KUBECONFIG, or try `atoll sandbox up`")
	} else if err != nil {
		return nil, fmt.Errorf("the hub's kubeconfig: %w", err)
	}
	return forCommand(config, f.streams), nil
}

func (f *hubFlags) client() (client.WithWatch, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	return install.NewClient(config)
}

func (f *hubFlags) chosenNamespace() (string, error) {
	if f.namespace != "" {
		return f.namespace, nil
	}
	namespace, _, err := f.loader().Namespace()
	return namespace, err
}

// completeCluster completes a command's one argument with the members' names.
func (f *hubFlags) completeCluster(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	hub, err := f.client()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var members v1alpha1.ClusterRegistrationList
	if err := hub.List(ctx, &members); err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names := make([]cobra.Completion, len(members.Items))
	for i, member := range members.Items {
		names[i] = cobra.CompletionWithDesc(member.Name, terminal.Safe(member.Spec.Region))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeClusterFlag completes a flag's value with the members' names, whatever the command's arguments.
func (f *hubFlags) completeClusterFlag(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return f.completeCluster(cmd, nil, typed)
}

func completeContexts(kubeconfig func() string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		config, err := loadingRules(kubeconfig()).Load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	}
}

// memberFlags choose a member.
type memberFlags struct {
	hub                 *hubFlags
	kubeconfig, context string
}

func addMemberFlags(cmd *cobra.Command, hub *hubFlags) *memberFlags {
	f := &memberFlags{hub: hub}
	cmd.Flags().StringVar(&f.kubeconfig, "member-kubeconfig", "", "the member's kubeconfig (default the hub's, if --member-context is given)")
	cmd.Flags().StringVar(&f.context, "member-context", "", "the member's context (default the current one of --member-kubeconfig)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("member-context", completeContexts(f.file)))
	return f
}

func (f *memberFlags) given() bool { return f.kubeconfig != "" || f.context != "" }

func (f *memberFlags) file() string { return cmp.Or(f.kubeconfig, f.hub.kubeconfig) }

// config never falls back on the cluster that this command runs in, as the hub's does.
func (f *memberFlags) config() (*rest.Config, error) {
	rules := loadingRules(f.file())
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("the member's kubeconfig: %w", err)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, f.context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("the member's kubeconfig has no current context: name one with --member-context")
	} else if err != nil {
		return nil, fmt.Errorf("the member's kubeconfig: %w", err)
	}
	return forCommand(config, f.hub.streams), nil
}

func forCommand(config *rest.Config, streams genericiooptions.IOStreams) *rest.Config {
	config.UserAgent = "atoll/" + version.Get().Version
	config.WarningHandler = rest.NewWarningWriter(terminal.SafeWriter(streams.ErrOut), rest.WarningWriterOptions{Deduplicate: true})
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return impatient{next} })
	return config
}

// impatient gives up on a server that does not begin to answer. Unlike
// rest.Config.Timeout, it cuts short neither a watch nor a login in a browser.
type impatient struct{ next http.RoundTripper }

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(answerTimeout, func() { cancel(fmt.Errorf("no answer within %s", answerTimeout)) })
	defer timer.Stop()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return response, nil
}
