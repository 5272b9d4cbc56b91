package karmada

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/override"
)

var negativeIndex = regexp.MustCompile(`/-\d+(/|$)`)

// overriders relies on Atoll applying its own in the same order as Karmada.
func (c *conversion) overriders(in overriders, at *field.Path) v1alpha1.Overriders {
	var out v1alpha1.Overriders
	for i, image := range in.Image {
		out.Images = append(out.Images, c.image(image, at.Child("imageOverrider").Index(i))...)
	}
	if slices.ContainsFunc(out.Images, func(image v1alpha1.ImageOverride) bool { return image.Path == "" }) {
		c.differs(at.Child("imageOverrider"), "without a predicate it also changes init containers, and the pods of CronJobs and custom kinds")
	}
	out.Command = c.lists(in.Command, at.Child("commandOverrider"))
	out.Args = c.lists(in.Args, at.Child("argsOverrider"))
	for i, change := range in.Labels {
		c.entries(change, at.Child("labelsOverrider").Index(i), &out.Labels)
	}
	for i, change := range in.Annotations {
		c.entries(change, at.Child("annotationsOverrider").Index(i), &out.Annotations)
	}
	for i := range in.Field {
		c.drop(at.Child("fieldOverrider").Index(i), "a document inside a string cannot be patched: replace the whole string, with variables")
	}
	for i, patch := range in.Plaintext {
		c.plaintext(patch, at.Child("plaintext").Index(i), &out)
	}
	return out
}

// allowed reports whether Atoll takes a change, and notes it if not.
func (c *conversion) allowed(change v1alpha1.Overriders, at *field.Path) bool {
	err := override.Validate(v1alpha1.OverrideRule{Overriders: change})
	if err != nil {
		// The error starts with Atoll's name for the field, which the input does not have.
		_, reason, _ := strings.Cut(err.Error(), ": ")
		c.drop(at, "%s", reason)
	}
	return err == nil
}

func (c *conversion) image(in imageOverrider, at *field.Path) []v1alpha1.ImageOverride {
	value := override.Escape(in.Value)
	switch in.Operator {
	case opReplace:
	case opRemove:
		value = ""
	case opAdd:
		c.drop(at, "nothing can be appended to a part of an image: replace the part")
		return nil
	default:
		c.dropUnknown(at, in.Operator)
		return nil
	}

	out := v1alpha1.ImageOverride{Path: in.Predicate.Path}
	switch {
	case in.Component == "Registry":
		out.Registry = &value
	case in.Component != "Repository" && in.Component != "Tag":
		c.dropUnknown(at, in.Component)
		return nil
	case in.Component == "Tag" && in.Operator == opRemove:
		out.Tag, out.Digest = new(""), new("")
	case value == "":
		c.drop(at, "it leaves the image's %s empty", strings.ToLower(in.Component))
		return nil
	case in.Component == "Repository":
		out.Repository = value
	case strings.Contains(value, ":"): // Karmada's Tag may be a digest.
		out.Tag, out.Digest = new(""), &value
	default:
		out.Tag = &value
	}
	if images := []v1alpha1.ImageOverride{out}; c.allowed(v1alpha1.Overriders{Images: images}, at) {
		return images
	}
	return nil
}

func (c *conversion) lists(in []listOverrider, list *field.Path) []v1alpha1.ListOverride {
	var out []v1alpha1.ListOverride
	for i, change := range in {
		values := make([]string, len(change.Value))
		for j, value := range change.Value {
			values[j] = override.Escape(value)
		}
		switch at := list.Index(i); {
		case change.ContainerName == "" || len(values) == 0:
			c.drop(at, "without a containerName and a value it changes nothing")
		case change.Operator == opAdd:
			out = append(out, v1alpha1.ListOverride{Container: change.ContainerName, Append: values})
		case change.Operator == opRemove:
			out = append(out, v1alpha1.ListOverride{Container: change.ContainerName, Remove: values})
		default:
			c.dropUnknown(at, change.Operator)
		}
	}
	return out
}

// entries folds one more change into those that a rule makes to labels or annotations.
func (c *conversion) entries(in mapOverrider, at *field.Path, into **v1alpha1.MetadataOverride) {
	switch in.Operator {
	case opAdd, opRemove:
	case opReplace:
		c.differs(at.Child("operator"), "a key that the object lacks is added")
	default:
		c.dropUnknown(at, in.Operator)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(in.Value)) {
		if !c.allowed(v1alpha1.Overriders{Labels: &v1alpha1.MetadataOverride{Remove: []string{key}}}, at.Child("value").Key(key)) {
			continue
		}
		if *into == nil {
			*into = &v1alpha1.MetadataOverride{Set: map[string]string{}}
		}
		if out := *into; in.Operator == opRemove {
			delete(out.Set, key)
			out.Remove = union(out.Remove, []string{key})
		} else {
			out.Set[key] = override.Escape(in.Value[key])
		}
	}
}

func (c *conversion) plaintext(in plaintextOverrider, at *field.Path, out *v1alpha1.Overriders) {
	op := v1alpha1.PatchOperation{Op: v1alpha1.PatchOp(in.Operator), Path: in.Path}
	switch {
	case in.Operator == opRemove:
	case in.Operator != opAdd && in.Operator != opReplace:
		c.dropUnknown(at, in.Operator)
		return
	case in.Value == nil:
		c.drop(at, "a value cannot be null: remove the field instead")
		return
	default:
		whole := map[string]**v1alpha1.MetadataOverride{"/metadata/labels": &out.Labels, "/metadata/annotations": &out.Annotations}[in.Path]
		if change := (mapOverrider{Operator: opAdd}); whole != nil && json.Unmarshal(*in.Value, &change.Value) == nil {
			c.differs(at.Child("path"), "these keys are set, and the object keeps its others")
			c.entries(change, at, whole)
			return
		}
		op.Value = &apiextensionsv1.JSON{Raw: escapeStrings(*in.Value)}
	}
	if negativeIndex.MatchString(in.Path) {
		c.differs(at.Child("path"), "a negative index into a list fails")
	}
	if c.allowed(v1alpha1.Overriders{JSONPatch: []v1alpha1.PatchOperation{op}}, at) {
		out.JSONPatch = append(out.JSONPatch, op)
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"\s*:?`)

// escapeStrings escapes what would be read as variables in the strings of some JSON, but not in its keys.
func escapeStrings(value []byte) []byte {
	return jsonString.ReplaceAllFunc(value, func(token []byte) []byte {
		if token[len(token)-1] == ':' {
			return token
		}
		return []byte(override.Escape(string(token)))
	})
}
