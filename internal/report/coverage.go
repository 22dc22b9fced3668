package report

import (
	"bufio"
	"fmt"
	"io"

	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Count gives a number with its noun, as in "2 files".
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}

// CoverageSummary says how much of the training was checked, without a full stop.
func (r *Report) CoverageSummary() string {
	text := "No training step was found, so little was checked"
	if counts := r.Coverage(); counts.Total > 0 {
		text = fmt.Sprintf("Followed %d of %s", counts.Followed, Count(counts.Total, "training step"))
	}
	if len(r.Unfinished) > 0 {
		text += "; the analysis of " + Count(len(r.Unfinished), "script") + " was cut short"
	}
	if len(r.Failures) > 0 {
		text += "; " + Count(len(r.Failures), "run") + " broke off"
	}
	return text
}

// HasGaps reports whether WriteCoverage has anything to list.
func (r *Report) HasGaps() bool { return len(r.gaps()) > 0 }

// DescribeShortfall words a coverage that is too low.
func (r *Report) DescribeShortfall(shortfall check.Shortfall) string {
	asked := fmt.Sprintf("--min-coverage asks for %g%%", shortfall.Required)
	if shortfall.Config != "" {
		asked = fmt.Sprintf("`min-coverage` in %s asks for %g%%", r.path(shortfall.Config), shortfall.Required)
	}
	if shortfall.Total == 0 {
		return "no training step was found, and " + asked
	}
	return fmt.Sprintf("followed %d of %s (%d%%), and %s",
		shortfall.Followed, Count(shortfall.Total, "training step"), 100*shortfall.Followed/shortfall.Total, asked)
}

// gap is a training step that was not followed, or a script that was cut short.
type gap struct {
	at       source.Span
	state    string
	obstacle *engine.Obstacle
}

const cutShort = "cut short"

func (r *Report) gaps() (gaps []gap) {
	for _, step := range r.Steps {
		if step.State != engine.Followed {
			gaps = append(gaps, gap{step.At, step.State.String(), placed(step.Obstacle)})
		}
	}
	for _, script := range r.Unfinished {
		gaps = append(gaps, gap{source.Span{File: script.Entry}, cutShort, placed(script.Obstacle)})
	}
	return gaps
}

// placed drops an obstacle that lies in no file of the project.
func placed(obstacle *engine.Obstacle) *engine.Obstacle {
	if obstacle == nil || obstacle.At.File == nil {
		return nil
	}
	return obstacle
}

// WriteCoverage lists the gaps, each with the place that stood in the way.
func WriteCoverage(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	for _, gap := range r.gaps() {
		printf(out, "%s: %s", r.Palette.Paint(Bold, r.place(gap.at)), r.Palette.Paint(Cyan, gap.state))
		if gap.obstacle != nil {
			printf(out, "%s", Printable(": "+r.describeObstacle(gap)))
		}
		printf(out, "\n")
	}
	return out.Flush()
}

func (r *Report) describeObstacle(gap gap) string {
	if gap.obstacle.At == gap.at {
		return gap.obstacle.Message()
	}
	return r.place(gap.obstacle.At) + ": " + gap.obstacle.Message()
}

func (r *Report) sarifCoverage() []object {
	notifications := []object{{"level": "note", "message": sarifMessage(r.CoverageSummary() + ".")}}
	for _, gap := range r.gaps() {
		text, locations := gap.state, []object{r.sarifLocation(gap.at)}
		if gap.state != cutShort {
			text += " training step"
		}
		if gap.obstacle != nil {
			text += ": " + r.describeObstacle(gap)
			inTheWay := r.sarifLocation(gap.obstacle.At)
			inTheWay["message"] = sarifMessage(gap.obstacle.Message())
			locations = append(locations, inTheWay)
		}
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(text), "locations": locations})
	}
	for _, shortfall := range r.Shortfalls {
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(r.DescribeShortfall(shortfall))})
	}
	return notifications
}

type jsonTrainingStep struct {
	jsonPlace
	State    string        `json:"state"`
	Entry    string        `json:"entry,omitempty"`
	Obstacle *jsonObstacle `json:"obstacle,omitempty"`
}

type jsonUnfinished struct {
	Entry    string        `json:"entry"`
	Obstacle *jsonObstacle `json:"obstacle,omitempty"`
}

type jsonObstacle struct {
	jsonPlace
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
}

// jsonBackwards is the object that --coverage has given since version 1 of the format.
type jsonBackwards struct {
	Backwards int                `json:"backwards"`
	Reached   int                `json:"reached"`
	Missed    []jsonMissed       `json:"missed"`
	Steps     []jsonTrainingStep `json:"steps"`
}

type jsonMissed struct {
	jsonPlace
	Reason string `json:"reason"`
}

func (r *Report) jsonTrainingStep(step engine.Step) jsonTrainingStep {
	entry := jsonTrainingStep{jsonPlace: r.jsonPlace(step.At), State: step.State.String(), Obstacle: r.jsonObstacle(step.Obstacle)}
	if step.Entry != nil {
		entry.Entry = r.path(step.Entry.Abs)
	}
	return entry
}

func (r *Report) jsonCoverage() any {
	steps := []jsonTrainingStep{}
	for _, step := range r.Steps {
		steps = append(steps, r.jsonTrainingStep(step))
	}
	if !r.CountsBackwards {
		return steps
	}
	missed := []jsonMissed{}
	for _, backward := range r.Backwards {
		if backward.Obstacle != "" {
			missed = append(missed, jsonMissed{r.jsonPlace(backward.At), backward.Obstacle})
		}
	}
	return jsonBackwards{len(r.Backwards), len(r.Backwards) - len(missed), missed, steps}
}

func (r *Report) jsonUnfinished() []jsonUnfinished {
	scripts := []jsonUnfinished{}
	for _, script := range r.Unfinished {
		scripts = append(scripts, jsonUnfinished{r.path(script.Entry.Abs), r.jsonObstacle(script.Obstacle)})
	}
	return scripts
}

func (r *Report) jsonObstacle(obstacle *engine.Obstacle) *jsonObstacle {
	if placed(obstacle) == nil {
		return nil
	}
	return &jsonObstacle{r.jsonPlace(obstacle.At), obstacle.Reason.String(), obstacle.Subject, obstacle.Message()}
}
