package optable

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gradvet/internal/torch/meta"
)

// Typing says which dtypes one form of an operation takes, and which it gives. It holds what two releases of PyTorch agree on.
type Typing struct {
	// Lead is the first tensor that is no index and no mask. If it is a list, Operands has an entry for its further items.
	Lead     Operand
	Operands []Operand
	// OnCPU and OnCUDA say what autocast does to the operands.
	OnCPU, OnCUDA Casting
	// results has an entry for each of probedDTypes: the dtype of each result, or one for all.
	results [][]meta.DType
}

// Operand is a parameter whose dtype matters.
type Operand struct {
	Param int
	Role  Role
	// cells has a row for each dtype of the lead, or is nil if nothing is refused. A cell is '.' where the call works,
	// '?' where that is not known, and else the letter of an error: a capital one if only the backward raises it.
	cells, errors []string
}

// Role is what an operand's dtype does to the one that the operation works in.
type Role uint8

// The roles.
const (
	Leads Role = iota
	// Equals: it must be the lead's.
	Equals
	// Free: it has no effect, as that of an index.
	Free
	// Promotes: as in torch.result_type, where a number or a tensor without dimensions counts for less.
	Promotes
	// Widens: as in torch.promote_types.
	Widens
	// Unclear: the result is known only if it is the lead's.
	Unclear
)

// Casting is what autocast does to the operands of float32 or of half precision.
type Casting uint8

// The policies.
const (
	CastsNothing Casting = iota
	CastsDown
	CastsUp
	// CastsSomeUp changes nothing where no operand has half precision.
	CastsSomeUp
	CastsSomehow
)

var (
	roleWords    = []string{"leads", "equals", "free", "promotes", "widens", "unknown"}
	castingWords = []string{"none", "lower", "float32", "partly", "unknown"}
	probedDTypes = []meta.DType{meta.Bool, meta.Uint8, meta.Int32, meta.Int64, meta.Float16, meta.BFloat16, meta.Float32, meta.Float64}
)

// Result returns the dtype of one result when the operation works in a dtype, which may be unknown.
func (t *Typing) Result(common meta.DType, index int) meta.DType {
	of := func(results []meta.DType) meta.DType { return results[min(index, len(results)-1)] }
	if row := slices.Index(probedDTypes, common); row >= 0 {
		return of(t.results[row])
	}
	// Masks and indices have one dtype whatever they are made from.
	var always meta.DType
	rows := 0
	for _, results := range t.results {
		if own := of(results); own != 0 {
			if !own.IsIntegral() || always != 0 && own != always {
				return 0
			}
			always, rows = own, rows+1
		}
	}
	if rows < 2 {
		return 0 // one row cannot tell that from a result which follows its input
	}
	return always
}

// Refusal is an error that PyTorch raises for a dtype.
type Refusal struct {
	Raises     string
	InBackward bool
	// Formerly says that only the older release raises it.
	Formerly bool
}

// Refuses looks up a tensor's dtype beside the lead's. If that is unknown, it must be refused beside any. The lead's own has no other to look at.
func (o *Operand) Refuses(lead, own meta.DType) *Refusal {
	if o.Role == Leads {
		return o.refusal(lead, 0)
	}
	column := slices.Index(probedDTypes, own)
	if lead == 0 && column >= 0 && !slices.ContainsFunc(o.cells, func(row string) bool { return row[column] == '.' }) {
		lead = meta.Float32
	}
	return o.refusal(lead, column)
}

// RefusesNumber is Refuses for a number of Python's.
func (o *Operand) RefusesNumber(lead meta.DType, number meta.Category) *Refusal {
	return o.refusal(lead, len(probedDTypes)+int(number-meta.Boolean))
}

// Takes lists the dtypes that are known to work beside the lead's, or beside float32 if that is unknown.
func (o *Operand) Takes(lead meta.DType) (dtypes []meta.DType) {
	row := slices.Index(probedDTypes, lead)
	if row < 0 {
		row = slices.Index(probedDTypes, meta.Float32)
	}
	for i, dtype := range probedDTypes {
		if o.cells == nil || o.Role == Leads && o.cells[i] == "." || o.Role != Leads && o.cells[row][i] == '.' {
			dtypes = append(dtypes, dtype)
		}
	}
	return dtypes
}

func (o *Operand) refusal(lead meta.DType, column int) *Refusal {
	row := slices.Index(probedDTypes, lead)
	if o.cells == nil || row < 0 || column < 0 {
		return nil
	}
	cell := rune(o.cells[row][column])
	if !unicode.IsLetter(cell) {
		return nil
	}
	raises, formerly := strings.CutPrefix(o.errors[unicode.ToLower(cell)-'a'], "formerly ")
	return &Refusal{Raises: raises, InBackward: unicode.IsUpper(cell), Formerly: formerly}
}

// typings has a line for each form that takes a tensor, and then the patterns of refusals that those name.
//
//go:embed dtypes.txt
var typings string

// typingLines maps the start of each line, which names a form or a pattern, to its other columns.
var typingLines = sync.OnceValue(func() map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(typings) {
		if strings.HasPrefix(line, "refusals ") {
			name, rest, _ := strings.Cut(line, " | ")
			lines[name] = strings.TrimSpace(rest)
		} else if line[0] != '#' {
			key := formKey(line)
			lines[key] = strings.TrimSpace(line[len(key):])
		}
	}
	return lines
})

// formKey returns the first two columns of a line of either table.
func formKey(line string) string {
	_, rest, _ := strings.Cut(line, " | ")
	_, rest, _ = strings.Cut(rest, " | ")
	return line[:len(line)-len(rest)]
}

// parseTyping returns nil for a form that has no line.
func parseTyping(op *Op, key string) (*Typing, error) {
	line, found := typingLines()[key]
	if !found {
		return nil, nil
	}
	columns := strings.Split(line, " | ")
	if len(columns) != 3 {
		return nil, fmt.Errorf("want 5 columns in dtypes.txt, got %d", len(columns)+2)
	}
	var p lineParser
	for _, param := range op.Params {
		p.names = append(p.names, param.Name)
	}
	onCPU, onCUDA, _ := strings.Cut(columns[2], " ")
	t := &Typing{OnCPU: Casting(p.index(castingWords, onCPU)), OnCUDA: Casting(p.index(castingWords, onCUDA))}
	for row, word := range strings.Fields(columns[0]) {
		var results []meta.DType
		for name := range strings.SplitSeq(word, "+") {
			results = append(results, meta.ParseDType(strings.Replace(name, "=", probedDTypes[row].String(), 1)))
		}
		t.results = append(t.results, results)
	}
	for text := range strings.SplitSeq(columns[1], ", ") {
		t.Operands = append(t.Operands, p.operand(text))
	}
	t.Lead, t.Operands = t.Operands[0], t.Operands[1:]
	return t, p.err
}

func (p *lineParser) operand(text string) Operand {
	name, rest, _ := strings.Cut(text, " ")
	role, pattern, refuses := strings.Cut(rest, " ")
	operand := Operand{Param: p.index(p.names, name), Role: Role(p.index(roleWords, role))}
	if refuses {
		columns := strings.Split(typingLines()["refusals "+pattern], " | ")
		if operand.cells, operand.errors = strings.Fields(columns[0]), columns[1:]; len(operand.cells) != len(probedDTypes) {
			p.unknown(pattern)
		}
	}
	return operand
}
