package optable

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The table's words, in the order of their constants.
var (
	testWords  = []string{"Always", "IsGiven", "IsNumber", "IsTensor", "IsTrue", "IsFalse", "Is", "HasRank4"}
	shapeWords = []string{"plain", "single", "tuple", "sequence"}
	aliasWords = []string{"fresh", "view", "same", "maybe-view"}
	dtypeWords = []string{"inherited", "floating", "integer", "boolean"}
)

// lineParser reads one line: name | when | parameters | results | traits.
type lineParser struct {
	names []string // of the parameters
	err   error
}

func parseOp(line string) (*Op, error) {
	columns := strings.Split(line, " | ")
	if len(columns) != 5 {
		return nil, errors.New("want 5 columns")
	}
	op := &Op{Name: columns[0], Mutates: -1, Variadic: strings.Contains(columns[2], "*")}
	params := strings.Split(strings.ReplaceAll(columns[2], "*", ""), ", ")
	var p lineParser
	for _, param := range params {
		p.names = append(p.names, nameOf(param))
	}
	if when := strings.Fields(columns[1]); len(when) > 1 {
		op.When = Condition{Param: p.index(p.names, when[0]), Is: Test(p.index(testWords, when[1]))}
		op.When.Words = append(op.When.Words, when[2:]...)
	}
	for _, param := range params {
		op.Params = append(op.Params, p.param(param))
	}
	shape, results, ok := strings.Cut(columns[3], ": ")
	op.Returns = Shape(p.index(shapeWords, shape))
	if ok {
		for result := range strings.SplitSeq(results, ", ") {
			op.Results = append(op.Results, p.result(result))
		}
	}
	p.traits(op, columns[4])
	return op, p.err
}

func (p *lineParser) param(text string) Param {
	name, facts, _ := strings.Cut(text, " ")
	param := Param{Name: name}
	for word := range strings.FieldsSeq(facts) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "tensor":
			param.Kind = Tensor
		case "list":
			param.Kind = TensorList
		case "flows":
			param.Flows = true
		case "frees":
			param.Frees = true
		case "saves":
			param.Saves = p.indexes(value)
		case "unless-permuted":
			param.UnlessPermuted = p.indexes(value)
		case "saves-results":
			param.SavesResults = p.numbers(value)
		default:
			p.unknown(word)
		}
	}
	return param
}

func (p *lineParser) result(text string) Result {
	alias, rest, _ := strings.Cut(text, " ")
	dtype, facts, _ := strings.Cut(rest, " ")
	result := Result{Alias: Alias(p.index(aliasWords, alias)), DType: DType(p.index(dtypeWords, dtype))}
	for word := range strings.FieldsSeq(facts) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "differentiable":
			result.Differentiable = true
		case "name":
			result.Name = value
		default:
			p.unknown(word)
		}
	}
	return result
}

func (p *lineParser) traits(op *Op, text string) {
	for word := range strings.FieldsSeq(text) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "-":
		case "mutates":
			op.Mutates = p.index(p.names, value)
		case "untracked":
			op.Untracked = true
		case "autocasts":
			op.Autocasts = true
		case "keeps-rank":
			op.KeepsRank = true
		case "node":
			op.Node = value
		default:
			p.unknown(word)
		}
	}
}

func (p *lineParser) indexes(names string) []int {
	var indexes []int
	for name := range strings.SplitSeq(names, "+") {
		indexes = append(indexes, p.index(p.names, name))
	}
	return indexes
}

func (p *lineParser) numbers(text string) []int {
	var numbers []int
	for word := range strings.SplitSeq(text, "+") {
		number, err := strconv.Atoi(word)
		if err != nil {
			p.unknown(word)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func (p *lineParser) index(words []string, word string) int {
	index := slices.Index(words, word)
	if index < 0 {
		p.unknown(word)
	}
	return index
}

func (p *lineParser) unknown(word string) {
	p.err = fmt.Errorf("unknown word %q", word)
}
