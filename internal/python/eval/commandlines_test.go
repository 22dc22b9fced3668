//go:build pytorch

package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/guard"
)

// declarations are keywords of add_argument, each with the numbers of words that may follow its flag.
var declarations = []struct {
	keywords    string
	least, most int
}{
	{"", 1, 1}, {"type=int", 1, 1}, {"type=int, default='7'", 1, 1}, {"default='d'", 1, 1}, {"default=argparse.SUPPRESS", 1, 1},
	{"nargs='?', const='c', default='d'", 0, 1}, {"nargs='?', const='3', type=int", 0, 1}, {"nargs=1", 1, 1}, {"nargs=2, type=int", 2, 2},
	{"nargs='*'", 0, 2}, {"nargs='+', default=['d']", 1, 3},
	{"action='store_true'", 0, 0}, {"action='store_false'", 0, 0}, {"action='store_true', default=None", 0, 0},
	{"action='store_const', const=5", 0, 0}, {"action='store_const', const=6, dest='shared'", 0, 0}, {"dest='shared', default=8", 1, 1},
	{"action='count'", 0, 0}, {"action='count', default=2", 0, 0}, {"action=argparse.BooleanOptionalAction", 0, 0},
	{"action='append'", 1, 1}, {"action='append', default=['d'], nargs=2", 2, 2}, {"action='append_const', const=4", 0, 0},
	{"action='extend', nargs='+', type=int", 1, 2},
}

var (
	optionNames = []string{"lr", "lr-decay", "batch_size", "batch-norm", "mode", "detach", "epochs"}
	shownNames  = "('lr', 'lr_decay', 'batch_size', 'batch_norm', 'mode', 'detach', 'epochs', 'shared', 'first', 'second', 'command')"
)

type randomParser struct {
	*rand.Rand
	code strings.Builder
}

func (r *randomParser) sometimes(format string, args ...any) bool {
	chosen := r.IntN(4) == 0
	if chosen {
		fmt.Fprintf(&r.code, "    "+format+"\n", args...)
	}
	return chosen
}

func (r *randomParser) numbers(least, most int) (words []string) {
	for range least + r.IntN(most-least+1) {
		words = append(words, fmt.Sprint(r.IntN(12)-2))
	}
	return words
}

// addOptions declares options on a parser, and returns words that use them.
func (r *randomParser) addOptions(parser string) (words []string) {
	var uses [][]string
	for _, at := range r.Perm(len(optionNames))[:1+r.IntN(4)] {
		name, short, declared := optionNames[at], "-"+string(rune('p'+at)), declarations[r.IntN(len(declarations))]
		setDefault := func() {
			if !strings.Contains(declared.keywords, "append") && !strings.Contains(declared.keywords, "extend") {
				r.sometimes("%s.set_defaults(%s=%d)", parser, strings.ReplaceAll(name, "-", "_"), r.IntN(9))
			}
		}
		setDefault()
		fmt.Fprintf(&r.code, "    %s.add_argument('%s', '--%s', %s)\n", parser, short, name, declared.keywords)
		setDefault()
		for range r.IntN(3) {
			spellings := []string{"--" + name, "--" + name, short, "--" + name[:2+r.IntN(len(name)-1)], "--no-" + name}
			flag, values := spellings[r.IntN(len(spellings))], r.numbers(declared.least, declared.most)
			switch {
			case len(values) == 1 && r.IntN(3) == 0:
				flag, values = flag+"="+values[0], nil
			case len(values) == 1 && flag == short && r.IntN(2) == 0:
				flag, values = flag+values[0], nil
			case declared.most == 0 && flag == short && r.IntN(2) == 0:
				flag += short[1:]
			}
			uses = append(uses, append([]string{flag}, values...))
		}
	}
	r.Shuffle(len(uses), func(i, j int) { uses[i], uses[j] = uses[j], uses[i] })
	return slices.Concat(uses...)
}

// program builds one parser, and shows what it makes of one command line unless it refuses that.
func (r *randomParser) program() string {
	r.code.Reset()
	options := []string{"", "", "allow_abbrev=False", "argument_default=argparse.SUPPRESS"}
	fmt.Fprintf(&r.code, "try:\n    parser, namespace = argparse.ArgumentParser(%s), None\n", options[r.IntN(len(options))])
	r.sometimes("namespace = argparse.Namespace(shared=1, other=2)")
	words := r.addOptions("parser")
	switch arities := []string{"None", "'?'", "'*'", "'+'", "2"}; {
	case r.sometimes("commands = parser.add_subparsers(dest='command')"):
		r.code.WriteString("    other, train = commands.add_parser('other'), commands.add_parser('train', aliases=['fit'])\n")
		r.addOptions("other")
		words = slices.Concat(words, []string{"--unknown=1", []string{"train", "fit"}[r.IntN(2)]}, r.addOptions("train"))
	case r.sometimes("parser.add_argument('first', nargs=%s)", arities[r.IntN(len(arities))]):
		r.sometimes("parser.add_argument('second', nargs=%s)", arities[r.IntN(len(arities))])
		words = append(r.numbers(1, 3), words...)
	case r.sometimes("parser.add_argument('first', nargs=argparse.REMAINDER)"):
		words = append(words, "--unknown=1", "key", "--lr", "2")
	}
	fmt.Fprintf(&r.code, "    parsed, rest = parser.parse_known_args(%q.split(), namespace)\n", strings.Join(words, " "))
	fmt.Fprintf(&r.code, "    show(([shipped(getattr(parsed, name, '-')) for name in %s], rest))\nexcept SystemExit:\n    pass\n", shownNames)
	return r.code.String()
}

// TestRandomCommandLines compares the model of argparse with the real one.
func TestRandomCommandLines(t *testing.T) {
	const count, header = 1000, preamble + "import argparse\n"
	all := map[string]string{"main.py": ""}
	for seed := range uint64(count) {
		r := randomParser{Rand: rand.New(rand.NewPCG(seed, 0))}
		all[fmt.Sprintf("p%d.py", seed)] = header + r.program()
		all["main.py"] += fmt.Sprintf("import p%d\n", seed)
	}
	actual, failures := underCPython(t, all, 1), 0
	for place := range actual {
		name, line, _ := strings.Cut(place, ":")
		modelled := interpret(t, map[string]string{"main.py": all[name]}, guard.Environment).comment("main.py:" + line)
		if modelled != actual.comment(place) {
			t.Errorf("%s\nshows %s\nmodel %s", all[name], actual.comment(place), modelled)
			if failures++; failures == 5 {
				t.FailNow()
			}
		}
	}
	if len(actual) < count*3/4 {
		t.Errorf("argparse accepts only %d of %d command lines", len(actual), count)
	}
	t.Logf("%d command lines agree", len(actual))
}
