package override

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

var errNotImage = errors.New("the result is not a valid image reference")

type imageOverrider v1alpha1.ImageOverride

func (o imageOverrider) validate() error {
	if o.Path != "" {
		if err := checkWritable(o.Path); err != nil {
			return err
		}
	}
	sample, err := expand(o, anyCluster)
	if err != nil {
		return err
	}
	if o.Digest != nil && *o.Digest != *sample.Digest {
		sample.Digest = nil // Only a cluster's real value can make it valid.
	}
	_, err = sample.rewrite("sample")
	return err
}

func (o imageOverrider) apply(object *unstructured.Unstructured, vars variables) error {
	o, err := expand(o, vars)
	if err != nil {
		return err
	}
	if o.Path != "" {
		return o.applyAtPath(object)
	}
	for _, container := range containers(object, o.Container) {
		// Some kinds leave the image out, for their controller to fill in.
		if image, _ := container["image"].(string); image != "" {
			if container["image"], err = o.rewrite(image); err != nil {
				return fmt.Errorf("container %s: %w", container["name"], err)
			}
		}
	}
	return nil
}

func (o imageOverrider) applyAtPath(object *unstructured.Unstructured) error {
	path, err := segments(o.Path)
	if err != nil {
		return err
	}
	var value any = object.Object
	var set func(image string)
	for _, segment := range path {
		parent := value
		value = nil
		switch parent := parent.(type) {
		case map[string]any:
			value, set = parent[segment], func(image string) { parent[segment] = image }
		case []any:
			if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(parent) {
				value, set = parent[i], func(image string) { parent[i] = image }
			}
		}
	}
	image, _ := value.(string)
	if image == "" {
		return fmt.Errorf("%s: the object has no image there", o.Path)
	}
	if image, err = o.rewrite(image); err != nil {
		return fmt.Errorf("%s: %w", o.Path, err)
	}
	set(image)
	return nil
}

// rewrite works on the reference as it is written: "nginx" has no registry, and no library/ before it.
func (o imageOverrider) rewrite(image string) (string, error) {
	name, digest, _ := strings.Cut(image, "@")
	var registry, tag string
	if host, rest, found := strings.Cut(name, "/"); found && (strings.ContainsAny(host, ".:") || host == "localhost") {
		registry, name = host, rest
	}
	name, tag, _ = strings.Cut(name, ":")
	if ptr.Deref(o.Tag, "") != "" {
		digest = ""
	}

	image = cmp.Or(o.Repository, name)
	if registry = strings.TrimSuffix(ptr.Deref(o.Registry, registry), "/"); registry != "" {
		image = registry + "/" + image
	}
	if tag = ptr.Deref(o.Tag, tag); tag != "" {
		image += ":" + tag
	}
	if digest = ptr.Deref(o.Digest, digest); digest != "" {
		image += "@" + digest
	}
	if !reference.ReferenceRegexp.MatchString(image) {
		return "", errNotImage
	}
	return image, nil
}
