package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// Generator is a call of a generator function, or a generator expression.
//
// A loop or a with statement drives it: each yield calls the consumer, on exactly the paths that yield.
// Any other consumer pulls from it, for which it runs as a coroutine and pauses; see iterator.go.
type Generator struct {
	frame *frame
	// body is nil for a function.
	body func()
	// isContext says that contextlib.contextmanager wrapped the function.
	isContext bool
	// iterator is set once something has pulled from it.
	iterator *iterator
}

// MarkContext turns a generator into a context manager, as contextlib.contextmanager does.
func MarkContext(value py.Value) {
	if generator, ok := value.(*Generator); ok {
		generator.isContext = true
	}
}

// generatorExpression evaluates only the first iterable, as Python does. The rest shares the variables of the running frame.
func (in *Interp) generatorExpression(e *syntax.Comprehension) *Generator {
	iterable := in.eval(e.Clauses[0].Iterable)
	in.frame.enclosing = true
	f := *in.frame
	f.results, f.returned, f.loop, f.abandonable, f.pulled, f.sharesSlots = nil, guard.False, nil, false, nil, true
	return &Generator{frame: &f, body: func() {
		in.clauses(e, 0, iterable, func() { in.frame.consume(in.eval(e.Value)) })
	}}
}

// drive runs a generator from its start, and calls consume at each yield. The generator's own frame stays as it was,
// since other paths may yet run it.
func (in *Interp) drive(g *Generator, pulled *coroutine, consume func(py.Value)) {
	consumer, f := in.frame, *g.frame
	if !f.sharesSlots {
		f.Slots, f.results = slices.Clone(f.Slots), nil
	}
	f.below, f.depth, f.pulled = consumer, consumer.depth+1, pulled
	f.began, f.beganAt = in.cost(), in.steps
	f.consume = func(value py.Value) {
		in.frame = consumer
		consume(value)
		in.frame = &f
	}
	switch {
	case f.depth >= maxDepth:
	case g.body == nil:
		in.runFrame(&f)
	default:
		in.frame = &f
		g.body()
		in.frame = consumer
	}
}

// generatorSource returns what is left of a generator for a loop.
func (in *Interp) generatorSource(g *Generator) py.Value {
	if g.iterator != nil {
		return in.remainder(g.iterator)
	}
	return g
}

func (in *Interp) iterateGenerator(g *Generator, visit func(py.Value)) {
	run := in.beginLoop(false)
	defer run.end()
	entry, raised := in.Paths, in.Raised
	in.drive(g, nil, func(value py.Value) {
		if run.index >= in.Policy.CyclesPerList/2 && (run.cycles || run.nests) {
			return
		}
		producerPass, producerBegan := in.InPass, in.passBegan
		for pass := in.InPass; pass != nil && pass != run.outer; pass = pass.Outer {
			run.loop.Sampled = run.loop.Sampled || pass.Sampled
		}
		run.pass(func() { visit(value) })
		in.InPass, in.passBegan = producerPass, producerBegan
	})
	in.Resume(entry, raised)
}

func (in *Interp) evalYield(e *syntax.Yield) py.Value {
	consume := in.frame.consume
	value := py.None
	if e.Value != nil {
		value = in.eval(e.Value)
	}
	switch {
	case consume == nil:
	case e.From:
		in.Iterate(value, consume)
	default:
		consume(value)
	}
	return py.None
}
