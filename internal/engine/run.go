package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime/debug"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/source"
	"gradvet/internal/torch"
)

// outcome is what is kept of a run. A field that holds places or nodes must be moved in carry.go.
// None may hold a value, a site or an event: the next run uses their memory.
type outcome struct {
	findings []analysis.Judged
	reads    project.Reads
	entered  map[*syntax.Function]bool
	reached  map[syntax.Node]bool
	// consulted holds the functions whose bodies the run depends on; searched the files on all of whose functions the findings may.
	consulted map[*syntax.Function]bool
	searched  map[string]bool
	// moved says that the outcome was carried over an edit, which leaves its course and its proposed fixes out of date.
	moved bool
	// outdated says that the run depends on code which has been edited since; duties are what it did there.
	// urgent says that a finding which it showed passes through that file, and shown that it showed any.
	outdated, urgent, shown bool
	duties                  []duty
	torch                   TorchVersion
	// trained holds the functions whose operations a backward ran.
	trained     map[*syntax.Function]bool
	steps       int
	wantsConfig bool
	// readsCommandLine says that the run looked at its arguments.
	readsCommandLine bool
	// absentConfigs are the configuration files that the launch names, and that the project lacks.
	absentConfigs []string
	// shipsBackward says that some backward needs no changed setting.
	shipsBackward bool
	// forwardOnly says that the run applied a custom function that has no backward.
	forwardOnly bool
	// trainedWithAutocast holds the functions that are trained, but not thereby tried for the faults that its copies hide.
	trainedWithAutocast map[*syntax.Function]bool
	trail               trail
	// selectors are the string settings by which the script chose among its code.
	selectors []heap.Selector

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
func (e *Engine) run(ctx context.Context, r plan.Root, prepare func(machine)) (o *outcome) {
	reader := plan.NewReader(e.index)
	reader.Parse(r.File.Path)
	o = &outcome{reads: reader.Reads, reached: map[syntax.Node]bool{}}
	defer func() {
		if cause := recover(); cause != nil {
			o.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()

	in := eval.New(ctx, reader, precision.Default(), r.Budget())
	if prepare == nil {
		defer in.Release()
	}

	versions := e.versions(reader.Reader, r)
	o.torch = describeVersion(versions, e.options.forFile(r.File.Path).TorchVersion != "")
	surroundings := host.New(in, host.Setup{
		Script: r.File.Path, Config: r.Config, Launch: r.Launch, Versions: versions, Distributed: e.distributed(r), Files: reader,
		Crash: e.options.Crash.forHost(),
	})
	m := machine{in, torch.New(in, surroundings), surroundings}
	for _, dir := range slices.Backward(e.options.forFile(r.File.Path).Src) {
		in.AddSearchPath(dir)
	}
	for _, analyzer := range e.options.Analyzers {
		m.world.Log.Request(analyzer.Requires)
	}
	in.SamplesBlocks = r.Kind == plan.Module
	for _, selection := range r.Selected() {
		in.Select(selection.Setting, selection.Value)
		in.Assumptions = append(in.Assumptions, fmt.Sprintf("%s = %q", selection.Setting, selection.Value))
	}
	if r.ShippedOnly {
		in.Guards.KeepShipped()
	}
	var explored *event.Log
	var limit *Obstacle
	in.OnShippedOnly = func() {
		explored, limit = m.world.Log.SoFar(), &Obstacle{At: in.Here().Span(), Reason: precision.SettingsDropped}
	}
	traceStatements(r, in)
	if e.edited != nil {
		m.world.AnswerProbes()
	}
	if prepare != nil {
		prepare(m)
	}
	context := analysis.Root{File: r.File.File, Crashed: e.options.Crash != nil, IsScript: r.Kind == plan.Script, IsTest: source.IsTest(r.File.Path)}
	context.IsJob = r.IsJob()
	o.consulted, o.searched = in.Consulted, map[string]bool{}
	context.Searched = o.searched
	o.cutShort = in.Run(func() { m.start(r, &context) })
	if o.cancelled = errors.Is(o.cutShort, ctx.Err()) && ctx.Err() != nil; o.cancelled {
		return o
	}
	o.entered, context.CutShort = in.Entered, o.cutShort != nil
	o.steps, o.wantsConfig = in.Steps()+in.Guards.Work(), m.host.WantsConfig
	o.absentConfigs, o.readsCommandLine = m.host.AbsentConfigs, m.host.ReadsCommandLine
	if r.Config != "" {
		in.Assumptions = append(in.Assumptions, "the configuration is `"+r.Config+"`")
	}
	o.trained, context.Guessed, context.Selected = m.world.Engine.Trained, in.Assumptions, in.SelectedAt
	context.Picked = in.Picked
	o.forwardOnly, o.trainedWithAutocast = m.world.Engine.AppliedForwardOnly, m.world.Engine.TrainedWithAutocast
	o.trail, o.selectors = newTrail(m, r, o.cutShort), in.Selectors()
	// Under a script's own trainer a hook is checked as it runs, even with the autocast that leaves its modules untried.
	for function := range m.in.CalledByLibrary {
		if r.Kind == plan.Script && m.world.Tensors.ShipsAutocast && plan.IsHook(function) {
			o.trained[function] = o.trained[function] || trains(&m.world.Log)
		}
	}
	if r.Kind == plan.Hook && m.mayBeCalledByBase(r) {
		o.trail.hooks = append(o.trail.hooks, r.Function)
	}
	if in.GuessedAt != nil {
		limit = &Obstacle{At: in.GuessedAt.Span(), Reason: precision.Guessed}
	} else if o.cutShort != nil {
		limit = o.trail.stop
	}
	limit = cmp.Or(limit, unseenPatch(in))
	trace(r, in, o)

	// Running out here costs the findings that are not yet judged.
	_ = in.Run(func() {
		context.ShippedOnly = in.Guards.ShippedOnly()
		in.Guards.Renew()
		o.noteBackwards(&m.world.Log, in.Guards)
		o.trail.noteSteps(&m.world.Log, in.Guards, limit)
		var withheld []analysis.Withheld
		judge := func(log *event.Log) {
			for _, analyzer := range e.options.Analyzers {
				findings, more := analysis.Run(analyzer, context, log, in.Guards)
				o.findings, withheld = append(o.findings, findings...), append(withheld, more...)
			}
		}
		if judge(&m.world.Log); explored != nil {
			context.ShippedOnly, context.CutShort = false, true
			judge(explored)
		}
		o.trail.noteWithheld(withheld, o.findings)
		o.course = analysis.CourseOf(&m.world.Log, in.Guards, e.edited.origin)
	})
	return o
}

// distributed says whether a root starts as several processes, or is nil.
func (e *Engine) distributed(r plan.Root) *bool {
	switch {
	case r.IsJob():
		return nil
	case e.options.Crash == nil && r.RunsAlone():
		return new(false)
	}
	return e.options.forFile(r.File.Path).Distributed
}

func (e *Engine) versions(reader *project.Reader, r plan.Root) settings.Versions {
	versions := settings.Versions{}
	maps.Copy(versions, e.options.Installed)
	for name, pinned := range reader.Pins(path.Dir(r.File.Path)) {
		// An installed version that the pin allows says more than the pin.
		installed, known := versions[name]
		if !known || installed.Min.Less(pinned.Min) || pinned.Max != (settings.Version{}) && pinned.Max.Less(installed.Max) {
			versions[name] = pinned
		}
	}
	if e.options.Crash.overrules() {
		clear(versions)
	}
	if version, ok := settings.ParseVersion(e.options.forFile(r.File.Path).TorchVersion); ok {
		versions["torch"] = settings.Range{Min: version, Max: version}
	}
	return versions
}

func (o *outcome) noteBackwards(log *event.Log, guards *guard.Table) {
	for backward := range event.Of[event.Backward](log) {
		o.shipsBackward = o.shipsBackward || guards.Shipped(backward.Guard) != guard.False
		known := backward.MeantToFail || hasKnownGraph(backward, guards)
		for at := backward.Site; at != nil; at = at.Caller {
			o.reached[at.Node] = o.reached[at.Node] || known
		}
	}
}
