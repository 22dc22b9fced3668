package infer

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

var spacedBrackets = strings.NewReplacer("(", " ( ", ")", " ) ")

// axisGroups reads one side of an einops pattern: the names that make up each dimension.
func axisGroups(side string) (groups [][]string) {
	inGroup := false
	for word := range strings.FieldsSeq(spacedBrackets.Replace(side)) {
		if word == "(" || !inGroup {
			groups = append(groups, nil)
		}
		switch {
		case word == "(" || word == ")":
			inGroup = word == "("
		case word == "..." && inGroup:
			groups[len(groups)-1] = append(groups[len(groups)-1], "(...)")
		case word != "1":
			groups[len(groups)-1] = append(groups[len(groups)-1], word)
		}
	}
	return groups
}

func isEllipsis(group []string) bool { return len(group) == 1 && group[0] == "..." }

// patterned(x, pattern, lengths) is the outline of what einops makes of a tensor.
func (st *State) patterned(args py.Args) py.Value {
	x := args.At(0)
	facts := st.Of(x)
	facts.Shape = (&call{State: st}).solveShape(func(c *call) *meta.Shape {
		pattern, _ := c.value(args.At(1)).(string)
		from, to, valid := strings.Cut(pattern, "->")
		// A list of tensors is stacked first, and an array stays an array.
		if lengths := py.AsDict(args.At(2)); valid && lengths != nil && !lengths.Open && c.isTensor(x) {
			return c.rearranged(c.shape(x), axisGroups(from), axisGroups(to), lengths)
		}
		return nil
	})
	result, _ := st.tensors.NewTensor()
	return Set(result, facts)
}

func (c *call) rearranged(input *meta.Shape, from, to [][]string, lengths *py.Dict) *meta.Shape {
	var skipped []meta.Size
	if at := slices.IndexFunc(from, isEllipsis); at < 0 {
		input = ranked(input, len(from))
	} else if rank, closed := input.Rank(); closed && rank >= len(from)-1 {
		end := at + rank - len(from) + 1
		skipped, from = input.Sizes[at:end], slices.Delete(from, at, at+1)
		input = &meta.Shape{Sizes: slices.Concat(input.Sizes[:at], input.Sizes[end:])}
	} else {
		return nil
	}
	if input == nil {
		return nil
	}
	axes := map[string]meta.Size{}
	for e := range c.In.Entries(lengths) {
		axes[c.Text(e.Key)] = c.size(e.Value)
	}
	for i, group := range from {
		rest, open := input.Sizes[i], []string(nil)
		for _, name := range group {
			if size, given := axes[name]; given {
				rest = rest.Over(size)
			} else {
				open = append(open, name)
			}
		}
		if len(open) == 1 {
			axes[open[0]] = rest
		}
	}
	result := &meta.Shape{}
	for _, group := range to {
		size := meta.Size{Factor: 1, Inserted: true}
		for _, name := range group {
			size = size.Times(axes[name])
		}
		if isEllipsis(group) {
			result.Sizes = append(result.Sizes, skipped...)
		} else {
			result.Sizes = append(result.Sizes, size)
		}
	}
	return result
}
