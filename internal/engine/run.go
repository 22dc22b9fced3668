package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/torch"
)

// budget counts steps, never time, so that results repeat. It bounds the work on guards too.
func (r root) budget() int {
	switch {
	case r.kind == scriptRoot && r.trains:
		return 400_000
	case r.kind == scriptRoot:
		return 12_000
	case r.kind == moduleRoot:
		return 30_000
	}
	return 60_000
}

// outcome is what is kept of a run.
type outcome struct {
	findings []analysis.Judged
	reads    project.Reads
	entered  map[*syntax.Function]bool
	reached  map[syntax.Node]bool
	// trained holds the functions whose operations a backward ran.
	trained     map[*syntax.Function]bool
	steps       int
	wantsConfig bool
	// course is nil if the run was too costly to judge.
	course *analysis.Course
	// cutShort is why the run did not finish; failure is an internal error.
	cutShort, failure error
	cancelled         bool
}

// machine is the interpreter with the models that one run needs.
type machine struct {
	in    *eval.Interp
	world *torch.World
	host  *host.Host
}

// run runs a root. A caller that prepares the machine may go on using it afterwards.
func (e *Engine) run(ctx context.Context, r root, prepare func(machine)) (o *outcome) {
	reader := e.index.NewReader()
	reader.Parse(r.file.Path)
	o = &outcome{reads: reader.Reads, reached: map[syntax.Node]bool{}}
	defer func() {
		if cause := recover(); cause != nil {
			o.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()

	in := eval.New(ctx, reader, precision.Default(), r.budget())
	if prepare == nil {
		defer in.Guards.Release()
	}

	surroundings := host.New(in, host.Setup{
		Script: r.file.Path, Config: r.config, Launch: r.launch, Versions: e.versions(reader, r), Distributed: e.distributed(r), Files: reader,
		Crash: e.options.Crash.forHost(),
	})
	m := machine{in, torch.New(in, surroundings), surroundings}
	for _, dir := range slices.Backward(e.options.forFile(r.file.Path).Src) {
		in.AddSearchPath(dir)
	}
	for _, analyzer := range e.options.Analyzers {
		m.world.Log.Request(analyzer.Requires)
	}
	in.SamplesBlocks = r.kind == moduleRoot
	if r.shippedOnly {
		in.Guards.KeepShipped()
	}
	var explored *event.Log
	in.OnShippedOnly = func() { explored = m.world.Log.SoFar() }
	traceStatements(r, in)
	if e.edited != nil {
		m.world.AnswerProbes()
	}
	if prepare != nil {
		prepare(m)
	}
	context := analysis.Root{Crashed: e.options.Crash != nil, IsScript: r.kind == scriptRoot, IsTest: isTest(r.file.Path)}
	o.cutShort = in.Run(func() { m.start(r, &context) })
	if o.cancelled = errors.Is(o.cutShort, ctx.Err()) && ctx.Err() != nil; o.cancelled {
		return o
	}
	o.entered, context.CutShort = in.Entered, o.cutShort != nil
	o.steps, o.wantsConfig = in.Steps(), m.host.WantsConfig
	if r.config != "" {
		in.Assumptions = append(in.Assumptions, "the configuration is `"+r.config+"`")
	}
	o.trained, context.Guessed = m.world.Engine.Trained, in.Assumptions
	trace(r, in, o)

	// Running out here costs the findings that are not yet judged.
	_ = in.Run(func() {
		context.ShippedOnly = in.Guards.ShippedOnly()
		in.Guards.Renew()
		o.noteBackwards(&m.world.Log, in.Guards)
		judge := func(log *event.Log) {
			for _, analyzer := range e.options.Analyzers {
				o.findings = append(o.findings, analysis.Run(analyzer, context, log, in.Guards)...)
			}
		}
		if judge(&m.world.Log); explored != nil {
			context.ShippedOnly, context.CutShort = false, true
			judge(explored)
		}
		o.course = analysis.CourseOf(&m.world.Log, in.Guards, e.edited.origin)
	})
	return o
}

// distributed says whether a root starts as several processes, or is nil. No launcher starts a notebook.
func (e *Engine) distributed(r root) *bool {
	if e.options.Crash == nil && strings.HasSuffix(r.file.Path, ".ipynb") && !containsAny(r.file.Text, []string{"notebook_launcher", "init_process_group", "ddp"}) {
		return new(false)
	}
	return e.options.forFile(r.file.Path).Distributed
}

func (e *Engine) versions(reader *project.Reader, r root) settings.Versions {
	versions := settings.Versions{}
	maps.Copy(versions, e.options.Installed)
	for name, pinned := range reader.Pins(path.Dir(r.file.Path)) {
		// An installed version that the pin allows says more than the pin.
		installed, known := versions[name]
		if !known || installed.Min.Less(pinned.Min) || pinned.Max != (settings.Version{}) && pinned.Max.Less(installed.Max) {
			versions[name] = pinned
		}
	}
	if e.options.Crash.overrules() {
		clear(versions)
	}
	if version, ok := settings.ParseVersion(e.options.forFile(r.file.Path).TorchVersion); ok {
		versions["torch"] = settings.Range{Min: version, Max: version}
	}
	return versions
}

func (o *outcome) noteBackwards(log *event.Log, guards *guard.Table) {
	for backward := range event.Of[event.Backward](log) {
		// autograd.grad may stop above every leaf.
		known := backward.IsGrad && backward.Complete && guards.Possible(guards.Proven(backward.Requires))
		for _, gradient := range backward.Gradients {
			if known = known || guards.Possible(guards.Proven(gradient.Guard)); known {
				break
			}
		}
		for at := backward.Site; at != nil; at = at.Caller {
			o.reached[at.Node] = o.reached[at.Node] || known
		}
	}
}
