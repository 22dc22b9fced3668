package settings

import (
	"strconv"
	"strings"
)

// Resolve replaces OmegaConf's ${a.b} and ${..b} by what they name, whose At they keep.
// Resolvers such as ${oc.env:X}, cycles, absent keys and ??? become Unknown.
func Resolve(root *Value) *Value {
	if root == nil {
		return nil
	}
	r := &resolver{root: &place{value: root}, sizes: sizes{}}
	return r.resolve(r.root)
}

// place is a value where it stands, as a relative reference depends on that.
type place struct {
	value    *Value
	parent   *place
	children map[string]*place
	// resolved is Unknown while the place is being resolved, which ends a cycle.
	resolved *Value
}

func (p *place) child(key string) *place {
	if p.children == nil {
		p.children = map[string]*place{}
		for _, entry := range p.value.Entries {
			p.children[entry.Key] = &place{value: entry.Value, parent: p}
		}
		for i, item := range p.value.Items {
			p.children[strconv.Itoa(i)] = &place{value: item, parent: p}
		}
	}
	return p.children[key]
}

type resolver struct {
	root  *place
	sizes sizes
	depth int
	// built counts the bytes of the strings that were put together.
	built int
}

func (r *resolver) resolve(p *place) *Value {
	v := p.value
	switch {
	case p.resolved != nil:
		return p.resolved
	case v.Kind != List && v.Kind != Map && !v.IsTemplate():
		return v
	}
	p.resolved = &Value{At: v.At}
	if r.depth++; r.depth <= 3*maxDepth {
		if result := r.rebuild(p); result != nil && r.sizes.fits(result) {
			p.resolved = result
		}
	}
	r.depth--
	return p.resolved
}

func (r *resolver) rebuild(p *place) *Value {
	v := p.value
	if v.Kind == String {
		return r.interpolate(p, v.String)
	}
	result := &Value{Kind: v.Kind, Partial: v.Partial, At: v.At, Handle: v.Handle}
	for _, entry := range v.Entries {
		result.Entries = append(result.Entries, Entry{entry.Key, r.resolve(p.child(entry.Key))})
	}
	for i := range v.Items {
		result.Items = append(result.Items, r.resolve(p.child(strconv.Itoa(i))))
	}
	return result
}

// interpolate returns nil for what it cannot work out.
func (r *resolver) interpolate(p *place, text string) *Value {
	if text == missing || strings.Count(text, "${") > maxDepth {
		return nil
	}
	var joined strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			return &Value{Kind: String, String: joined.String() + rest, At: p.value.At}
		}
		if literal, escaped := strings.CutSuffix(before, `\`); escaped {
			joined.WriteString(literal + "${")
			rest = after
			continue
		}
		end := closingBrace(after)
		if end < 0 {
			return nil
		}
		value := r.lookUp(p, after[:end])
		if value == nil || len(text) == end+len("${}") {
			return value
		}
		part, ok := value.text()
		if r.built += len(part); !ok || joined.Len()+len(part) > maxStringBytes || r.built > 16*maxFileBytes {
			return nil
		}
		joined.WriteString(before + part)
		rest = after[end+1:]
	}
}

func closingBrace(text string) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (r *resolver) lookUp(from *place, reference string) *Value {
	inner := r.interpolate(from, strings.TrimSpace(reference))
	if !inner.is(String) || strings.Contains(inner.String, ":") {
		return nil
	}
	p, dotted := r.root, inner.String
	if strings.HasPrefix(dotted, ".") {
		for p = from; p != nil && strings.HasPrefix(dotted, "."); dotted = dotted[1:] {
			p = p.parent
		}
	}
	keys := splitKeys(dotted)
	for ; p != nil && len(keys) > 0 && p.value.Kind != String; keys = keys[1:] {
		p = p.child(keys[0])
	}
	if p == nil {
		return nil
	}
	// The rest of the path goes through a value that is itself a reference.
	value := r.resolve(p)
	for _, key := range keys {
		value = value.child(key)
	}
	return value
}
