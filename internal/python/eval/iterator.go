package eval

import (
	"iter"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// iterator is the result of iter(), or a generator that something has pulled from.
type iterator struct {
	// source is a *List or a *Stream. For a generator it is the list of what that has yielded so far.
	source py.Value
	taken  int
	// producer is nil unless the source is still being filled.
	producer *coroutine
}

// coroutine is a generator that pauses at each yield.
type coroutine struct {
	resume func() (py.Guarded, bool)
	stop   func()
	// context is the interpreter's while the generator runs.
	context execution
	// sampled says that some yield was in a loop whose passes stand for more; resumed that one has returned of late.
	sampled, resumed bool
}

// execution is the part of the interpreter's state that belongs to one stack of calls.
type execution struct {
	frame                           *frame
	path                            guard.Guard
	pass                            *site.Pass
	passBegan                       int
	tries                           []*attempt
	building, constructing, nesting int
	journalSince                    int
}

func (in *Interp) swap(next execution) (previous execution) {
	previous = execution{in.frame, in.Paths, in.InPass, in.passBegan, in.tries, in.Building, in.constructing, in.nesting, in.Journal.Since}
	in.frame, in.Paths, in.InPass, in.passBegan, in.tries = next.frame, next.path, next.pass, next.passBegan, next.tries
	in.Building, in.constructing, in.nesting, in.Journal.Since = next.building, next.constructing, next.nesting, next.journalSince
	return previous
}

// wasResumed reports whether the consumer has asked for more since the previous call.
func (c *coroutine) wasResumed() bool {
	resumed := c.resumed
	c.resumed = false
	return resumed
}

// closed unwinds a coroutine that will not be resumed.
type closed struct{}

func (in *Interp) startCoroutine(g *Generator) *coroutine {
	// The consumer's frame may return, and be reused, while the generator waits.
	base := &frame{Scope: py.Scope{Birth: g.frame.Birth}, isLibrary: true, caller: in.Here(), depth: in.frame.depth}
	c := &coroutine{context: execution{frame: base, path: g.frame.Guard, pass: in.InPass, passBegan: in.passBegan, nesting: in.nesting}}
	if g.body != nil {
		c.context.path = in.Paths
	}
	outer := in.InPass
	c.resume, c.stop = iter.Pull(func(yield func(py.Guarded) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (closed{}) {
				panic(cause)
			}
		}()
		in.drive(g, c, func(value py.Value) {
			for pass := in.InPass; pass != nil && pass != outer; pass = pass.Outer {
				c.sampled = c.sampled || pass.Sampled
			}
			if !yield(py.Guarded{Guard: in.Paths, Value: value}) {
				panic(closed{})
			}
			c.resumed = true
		})
	})
	in.paused = append(in.paused, c)
	return c
}

// closeGenerators ends the goroutines of those that never finished.
func (in *Interp) closeGenerators() {
	frame := in.frame
	for _, c := range in.paused {
		c.stop()
	}
	in.paused, in.frame = nil, frame
}

func (in *Interp) newIterator(iterable py.Value) *iterator {
	switch value := in.Narrow(iterable).(type) {
	case *iterator:
		return value
	case *Generator:
		if value.iterator == nil {
			value.iterator = &iterator{source: &py.List{Kind: py.ListKind, Birth: value.frame.Birth}, producer: in.startCoroutine(value)}
		}
		return value.iterator
	}
	source := in.source(iterable)
	if _, lazy := source.(*Generator); lazy {
		return in.newIterator(source)
	}
	return &iterator{source: source}
}

// pull lets an iterator's generator run to its next yield, and reports whether it had one.
func (in *Interp) pull(it *iterator) bool {
	c, list := it.producer, it.source.(*py.List)
	if c == nil || len(list.Items) >= py.MaxItems {
		return false
	}
	in.Spend(1)
	// A generator that pulls from itself finds nothing more.
	it.producer = nil
	consumer := in.swap(c.context)
	item, more := c.resume()
	c.context = in.swap(consumer)
	if list.Sampled = c.sampled; more {
		list.Add(in.Guards.Restrict(item.Guard, list.Birth.Guard), item.Value)
		it.producer = c
	}
	return more
}

// next returns an iterator's next element, absent on the paths where it has none.
// A generator that yields on only some paths goes on until the others have an element too.
func (in *Interp) next(it *iterator) py.Value {
	it.taken++
	if stream, ok := it.source.(*py.Stream); ok {
		if length, known := stream.Length.(int64); known && in.InPass == nil {
			return in.Either(guard.Of(int64(it.taken) <= length), stream.Element(int64(it.taken-1)), nil)
		}
		return stream.Element(in.Counted(int64(it.taken - 1)))
	}
	list := it.source.(*py.List)
	item := in.PartialItemAt(list, it.taken-1)
	for tries := 0; in.Present(item) != guard.True && tries < in.Policy.Exact && in.pull(it); tries++ {
		item = in.PartialItemAt(list, it.taken-1)
	}
	if list.Sampled || it.producer != nil {
		return in.OrElse(item, func() py.Value { return in.MissingItem(list) })
	}
	return item
}

// remainder returns the elements that an iterator has not given yet, as a source.
func (in *Interp) remainder(it *iterator) py.Value {
	list, isList := it.source.(*py.List)
	if !isList || it.taken == 0 && it.producer == nil {
		return it.source
	}
	if it.producer == nil && (list.Sampled || !py.AllCertain(list.Items)) {
		return list
	}
	f := &frame{Scope: py.Scope{Birth: in.Now()}, isLibrary: true, caller: in.Here(), sharesSlots: true}
	return &Generator{frame: f, body: func() { in.yieldRemainder(it, list) }}
}

func (in *Interp) yieldRemainder(it *iterator, list *py.List) {
	consume, run := in.frame.consume, in.beginLoop(false)
	defer run.end()
	for in.Paths != guard.False && (it.taken < len(list.Items) || in.pull(it)) {
		if run.loop.Sampled = list.Sampled; list.Sampled && run.index >= in.Policy.Short {
			return
		}
		if it.taken < len(list.Items) {
			item := list.Items[it.taken]
			it.taken++
			run.pass(func() { in.Under(item.Guard, func() { consume(item.Value) }) })
		}
	}
}

func (in *Interp) takeNext(args py.Args) py.Value {
	return in.Map(args.At(0), func(value py.Value) py.Value {
		if instance, ok := value.(*py.Instance); ok {
			return in.CallMethod(instance, "__next__", py.Args{})
		}
		element := in.next(in.newIterator(value))
		return in.OrElse(element, func() py.Value {
			if args.At(1) == nil && in.Catches("StopIteration") {
				in.Throw("StopIteration")
			}
			return args.At(1)
		})
	})
}
