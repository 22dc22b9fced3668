package report

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// TrainingStep is a step with what it trains, which is nil if it did not run.
type TrainingStep struct {
	engine.Step
	Training *engine.Training
}

// Row is a line in the outline of a step, as the terminal and the editors show it.
type Row struct {
	Label string
	// Note is what is said of it, and Fate that of a module.
	Note, Fate string
	// At is where it leads, if anywhere.
	At   source.Span
	Rows []Row
}

var fateWords = map[engine.Fate]string{
	engine.Unknown:     "unknown",
	engine.Trained:     "trained",
	engine.Frozen:      "frozen",
	engine.NoGradient:  "reached by no gradient",
	engine.NoOptimizer: "held by no optimizer",
	engine.Mixed:       "mixed",
	engine.Discarded:   "its gradient is cleared unused",
}

// Outline gives a step's script, wrappers, optimizers and modules.
func (r *Report) Outline(step TrainingStep) Row {
	top := Row{Label: oneLine(step.At.Text()), Note: step.State.String(), At: step.At}
	add := func(label, note string, at source.Span) {
		top.Rows = append(top.Rows, Row{Label: label, Note: note, At: at})
	}
	if obstacle := placed(step.Obstacle); obstacle != nil {
		add("obstacle", obstacle.Message(), obstacle.At)
	}
	if step.Entry != nil {
		add("script", r.path(step.Entry.Abs), source.Span{File: step.Entry})
	}
	training := step.Training
	if training == nil {
		return top
	}
	if training.Launch.File != nil {
		add("launch", oneLine(training.Launch.Text()), training.Launch)
	}
	if training.Config != "" {
		add("configuration", training.Config, source.Span{})
	}
	for _, wrapper := range training.Wrappers {
		add("wrapper", wrapper.Name, wrapper.At)
	}
	for _, optimizer := range training.Optimizers {
		add("optimizer", optimizer.Name, optimizer.At)
	}
	top.Rows = append(top.Rows, moduleRows(training.Modules, "")...)
	return top
}

// moduleRows leaves out a type that is the holder's too.
func moduleRows(modules []engine.Module, holderType string) (rows []Row) {
	for _, module := range modules {
		row := Row{Label: cmp.Or(module.Class, "module"), Note: fateWords[module.Fate], Fate: module.Fate.String(), At: module.At}
		if module.Name != "" {
			row.Label = module.Name + " (" + row.Label + ")"
		}
		if holders := strings.Join(module.Optimizers, " and "); holders != "" && module.Fate == engine.Trained {
			row.Note += " by " + holders
		} else if holders != "" {
			row.Note += "; held by " + holders
		}
		if module.Type != "" && module.Type != holderType {
			row.Note += "; " + module.Type
		}
		row.Rows = moduleRows(module.Parts, module.Type)
		rows = append(rows, row)
	}
	return rows
}

// oneLine shortens code that may span lines.
func oneLine(code string) string {
	const most = 100
	line := []rune(strings.Join(strings.Fields(strings.ReplaceAll(code, "\\\n", " ")), " "))
	if len(line) > most {
		return string(line[:most]) + "..."
	}
	return string(line)
}

// WriteSteps writes the outline of each step.
func WriteSteps(w io.Writer, r *Report, steps []TrainingStep) error {
	out := bufio.NewWriter(w)
	for i, step := range steps {
		if i > 0 {
			printf(out, "\n")
		}
		top := r.Outline(step)
		printf(out, "%s: %s: %s\n", r.Palette.Paint(Bold, r.place(top.At)), r.Palette.Paint(Cyan, top.Note), Printable(top.Label))
		r.writeRows(out, top.Rows, "  ")
	}
	return out.Flush()
}

var fateStyles = map[string]Style{"trained": Green, "frozen": Blue, "no-gradient": Yellow, "no-optimizer": Yellow}

func (r *Report) writeRows(out *bufio.Writer, rows []Row, indent string) {
	for _, row := range rows {
		printf(out, "%s%s", indent, Printable(row.Label))
		if style, ok := fateStyles[row.Fate]; ok {
			printf(out, ": %s", r.Palette.Paint(style, row.Note))
		} else if row.Note != "" {
			printf(out, ": %s", Printable(row.Note))
		}
		if row.Fate == "" && row.At.End > 0 {
			printf(out, " (%s)", Printable(r.place(row.At)))
		}
		printf(out, "\n")
		r.writeRows(out, row.Rows, indent+"  ")
	}
}

type jsonTraining struct {
	jsonTrainingStep
	Launch     *jsonNamed   `json:"launch,omitempty"`
	Config     string       `json:"config,omitempty"`
	Wrappers   []jsonNamed  `json:"wrappers"`
	Optimizers []jsonNamed  `json:"optimizers"`
	Modules    []jsonModule `json:"modules"`
}

type jsonNamed struct {
	Name string `json:"name"`
	*jsonPlace
}

type jsonModule struct {
	jsonNamed
	Class      string       `json:"class"`
	State      string       `json:"state"`
	Type       string       `json:"type,omitempty"`
	Optimizers []string     `json:"optimizers"`
	Modules    []jsonModule `json:"modules"`
}

// WriteStepsJSON writes the steps as one document.
func WriteStepsJSON(w io.Writer, r *Report, steps []TrainingStep) error {
	document := struct {
		Version int            `json:"version"`
		Steps   []jsonTraining `json:"steps"`
	}{jsonVersion, []jsonTraining{}}
	for _, step := range steps {
		training := cmp.Or(step.Training, &engine.Training{})
		entry := jsonTraining{
			jsonTrainingStep: r.jsonTrainingStep(step.Step), Config: training.Config,
			Wrappers: r.jsonNames(training.Wrappers...), Optimizers: r.jsonNames(training.Optimizers...), Modules: r.jsonModules(training.Modules),
		}
		if launch := training.Launch; launch.File != nil {
			entry.Launch = &r.jsonNames(engine.Named{Name: launch.Text(), At: launch})[0]
		}
		document.Steps = append(document.Steps, entry)
	}
	return encodeJSON(w, document)
}

func (r *Report) jsonNames(all ...engine.Named) []jsonNamed {
	names := make([]jsonNamed, len(all))
	for i, named := range all {
		if names[i].Name = named.Name; named.At.File != nil {
			names[i].jsonPlace = new(r.jsonPlace(named.At))
		}
	}
	return names
}

func (r *Report) jsonModules(modules []engine.Module) []jsonModule {
	entries := make([]jsonModule, len(modules))
	for i, module := range modules {
		entries[i] = jsonModule{
			r.jsonNames(engine.Named{Name: module.Name, At: module.At})[0], module.Class, module.Fate.String(), module.Type,
			append([]string{}, module.Optimizers...), r.jsonModules(module.Parts),
		}
	}
	return entries
}
