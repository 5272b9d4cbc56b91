package operator_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const syncPeriod = 250 * time.Millisecond

// A kubelet runs the pods that the host's own controllers and scheduler make in a scene's namespace, as processes.
// Commands, environments, volumes and probes are the pods' own, and only paths, addresses and ports are rewritten.
// It has no images, users, limits or isolation, and all pods share one host name.
type kubelet struct {
	*scene
	network  *network
	lifeline process.Lifeline
	view     atomic.Pointer[view]

	mu sync.Mutex
	// started has the component of each pod, in the order in which they were started.
	started []string
}

// A view is the namespace at one time.
type view struct {
	pods     corev1.PodList
	secrets  corev1.SecretList
	services corev1.ServiceList
}

func find[T any](items []T, match func(T) bool) *T {
	if at := slices.IndexFunc(items, match); at >= 0 {
		return &items[at]
	}
	return nil
}

func (s *scene) runPods() *kubelet {
	k := &kubelet{scene: s, lifeline: process.Lifeline(filepath.Join(s.dir, "lifeline"))}
	k.network = &network{kubelet: k, ports: map[string]int{}}
	letGo := must(k.lifeline.Hold())
	ctx := s.Context()
	var workers sync.WaitGroup
	workers.Go(func() {
		known := map[types.UID]bool{}
		for ; ctx.Err() == nil; time.Sleep(syncPeriod) {
			v, in := &view{}, client.InNamespace(s.namespace)
			// Pods come first, so that what they need is at least as new.
			if errors.Join(s.host.List(ctx, &v.pods, in), s.host.List(ctx, &v.secrets, in), s.host.List(ctx, &v.services, in)) != nil {
				continue
			}
			k.view.Store(v)
			for _, pod := range v.pods.Items {
				if pod.Spec.NodeName == "" || known[pod.UID] {
					continue
				}
				known[pod.UID] = true
				k.mu.Lock()
				k.started = append(k.started, pod.Labels[v1alpha1.ComponentLabel])
				k.mu.Unlock()
				workers.Go(func() {
					w := &worker{kubelet: k, pod: &pod, root: filepath.Join(s.dir, pod.Name+"-"+string(pod.UID)[:8]), projected: map[string]string{}}
					if err := w.run(ctx); err != nil && ctx.Err() == nil {
						s.Errorf("pod %s: %v", pod.Name, err)
					}
				})
			}
		}
	})
	s.Cleanup(func() { workers.Wait(); s.check(letGo()) })
	return k
}

// starts returns the components whose pods have started since it was last called, each once for a run of them.
func (k *kubelet) starts() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	started := k.started
	k.started = nil
	return slices.Compact(started)
}

// A worker runs one pod.
type worker struct {
	*kubelet
	pod  *corev1.Pod
	root string
	// projected is the resource version of the Secret in each volume.
	projected map[string]string
}

func (w *worker) wanted(ctx context.Context) bool {
	pod := find(w.view.Load().pods.Items, func(p corev1.Pod) bool { return p.UID == w.pod.UID })
	return ctx.Err() == nil && pod != nil && pod.DeletionTimestamp == nil
}

func (w *worker) run(ctx context.Context) error {
	if err := errors.Join(os.Mkdir(w.root, 0o700), w.mountClaims(ctx), w.projectSecrets()); err != nil {
		return err
	}
	for _, container := range w.pod.Spec.InitContainers {
		if err := w.complete(ctx, container); err != nil {
			return err
		}
	}
	container := w.pod.Spec.Containers[0]
	main := process.Process(filepath.Join(w.root, container.Name))
	if err := errors.Join(w.supervise(ctx, container, main), w.terminate(ctx, main)); err != nil {
		return err
	}
	return client.IgnoreNotFound(w.host.Delete(ctx, w.pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &w.pod.UID}))
}

func (w *worker) mountClaims(ctx context.Context) error {
	for _, volume := range w.pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		claim, bound := &corev1.PersistentVolumeClaim{}, &corev1.PersistentVolume{}
		if err := w.host.Get(ctx, client.ObjectKey{Namespace: w.namespace, Name: volume.PersistentVolumeClaim.ClaimName}, claim); err != nil {
			return err
		}
		if err := w.host.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, bound); err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(bound.Spec.HostPath.Path, 0o700), os.Symlink(bound.Spec.HostPath.Path, filepath.Join(w.root, volume.Name))); err != nil {
			return err
		}
	}
	return nil
}

// projectSecrets replaces the files of each Secret that has changed, all at once.
func (w *worker) projectSecrets() error {
	for _, volume := range w.pod.Spec.Volumes {
		if volume.Secret == nil {
			continue
		}
		secret := find(w.view.Load().secrets.Items, func(s corev1.Secret) bool { return s.Name == volume.Secret.SecretName })
		if secret == nil || secret.ResourceVersion == w.projected[volume.Name] {
			continue
		}
		path := filepath.Join(w.root, volume.Name)
		folder := path + "." + secret.ResourceVersion
		errs := []error{os.Mkdir(folder, 0o700)}
		for key, data := range secret.Data {
			if key == v1alpha1.KubeconfigKey {
				data = w.network.kubeconfig(data)
			}
			errs = append(errs, os.WriteFile(filepath.Join(folder, key), data, os.FileMode(*volume.Secret.DefaultMode)))
		}
		if err := errors.Join(errors.Join(errs...), os.Symlink(folder, path+".next"), os.Rename(path+".next", path)); err != nil {
			return err
		}
		w.projected[volume.Name] = secret.ResourceVersion
	}
	return nil
}

// command is a container's, with its variables expanded and its paths and addresses made this machine's.
func (w *worker) command(container corev1.Container) (process.Command, error) {
	c := process.Command{Path: fleet.atoll, Dir: w.root, Env: []string{}, Lifeline: w.lifeline}
	if container.Image != atollImage {
		if len(container.Command) != 1 || !strings.HasPrefix(container.Image, "registry.k8s.io/"+container.Command[0]+":") {
			return c, fmt.Errorf("the image %s has no command %v", container.Image, container.Command)
		}
		c.Path = filepath.Join(fleet.programs, container.Command[0])
	}
	fields := map[string]string{"metadata.name": w.pod.Name, "status.podIP": loopback}
	var replacements []string
	for _, variable := range container.Env {
		value := fields[variable.ValueFrom.FieldRef.FieldPath]
		c.Env, replacements = append(c.Env, variable.Name+"="+value), append(replacements, "$("+variable.Name+")", value)
	}
	for _, mount := range container.VolumeMounts {
		replacements = append(replacements, "="+mount.MountPath+"/", "="+filepath.Join(w.root, mount.Name)+"/")
	}
	for _, arg := range container.Args {
		c.Args = append(c.Args, w.network.localize(w.pod.Name, strings.NewReplacer(replacements...).Replace(arg)))
	}
	return c, nil
}

// complete runs an init container until it succeeds.
func (w *worker) complete(ctx context.Context, container corev1.Container) error {
	c, err := w.command(container)
	for ; err == nil && w.wanted(ctx); time.Sleep(time.Second) {
		cmd := exec.CommandContext(ctx, c.Path, c.Args...)
		cmd.Dir, cmd.Env = c.Dir, c.Env
		out, failure := cmd.CombinedOutput()
		if failure == nil || ctx.Err() != nil {
			break
		}
		w.Logf("%s of %s has failed, and is started again: %v: %s", container.Name, w.pod.Name, failure, out)
	}
	return err
}

// supervise keeps a container running and reports its readiness, for as long as the pod is wanted.
func (w *worker) supervise(ctx context.Context, container corev1.Container, main process.Process) error {
	c, err := w.command(container)
	if err != nil {
		return err
	}
	var passed time.Time
	tolerance := time.Duration(container.ReadinessProbe.PeriodSeconds*container.ReadinessProbe.FailureThreshold) * time.Second
	for ready := false; w.wanted(ctx); time.Sleep(syncPeriod) {
		if err := w.projectSecrets(); err != nil {
			return err
		}
		switch {
		case !main.Running():
			if passed = (time.Time{}); ready {
				w.Logf("%s has exited, and is started again", w.pod.Name)
			}
			if err := main.Start(c); err != nil {
				return err
			}
		case time.Since(passed) < time.Second:
		case w.probe(ctx, container, container.ReadinessProbe) && (ready || w.probe(ctx, container, container.StartupProbe) && w.probe(ctx, container, container.LivenessProbe)):
			passed = time.Now()
		}
		if now := time.Since(passed) < tolerance; now != ready && w.report(ctx, now) == nil {
			ready = now
		}
	}
	return nil
}

// prober does not verify certificates, as no kubelet does.
var prober = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}

func (w *worker) probe(ctx context.Context, container corev1.Container, probe *corev1.Probe) bool {
	if probe == nil {
		return true
	}
	url := strings.ToLower(string(probe.HTTPGet.Scheme)) + "://" + w.network.named(w.pod.Name, container, probe.HTTPGet.Port.StrVal) + probe.HTTPGet.Path
	response, err := prober.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (w *worker) report(ctx context.Context, ready bool) error {
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	return w.host.Status().Patch(ctx, w.pod.DeepCopy(), mergePatch(fmt.Sprintf(
		"status: {phase: Running, conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]}", status, time.Now().Format(time.RFC3339))))
}

// terminate gives a container a third of its grace period, unless the test is over. An API server whose etcd has gone takes all that it gets.
func (w *worker) terminate(ctx context.Context, main process.Process) error {
	if pid, err := main.PID(); err == nil && ctx.Err() == nil && syscall.Kill(pid, syscall.SIGTERM) == nil {
		grace := time.Duration(*w.pod.Spec.TerminationGracePeriodSeconds) * time.Second / 3
		for start := time.Now(); main.Running() && ctx.Err() == nil && time.Since(start) < grace; {
			time.Sleep(syncPeriod / 5)
		}
	}
	return main.Kill(context.WithoutCancel(ctx))
}
