package syntax

import (
	"slices"
	"strings"
)

// piecesOf splits adjacent strings. The result lasts until the next call.
func (l *lowerer) piecesOf(at Range) []piece {
	l.outline.pieces = l.outline.pieces[:0]
	scanStrings(l.text[:at.End], int(at.Start), &l.outline.pieces)
	return l.outline.pieces
}

// plainString lowers adjacent strings that have no interpolation.
func (l *lowerer) plainString(at Range) Expr { return l.joined(at, l.piecesOf(at)) }

func (l *lowerer) joined(at Range, pieces []piece) Expr {
	texts := make([]string, 0, 4)
	for _, p := range pieces {
		text, ok := p.decode(l.text)
		if !ok || p.literal.opaque {
			return &BadExpr{at}
		}
		texts = append(texts, text)
	}
	return &Constant{at, strings.Join(texts, "")}
}

// format lowers adjacent strings, given the nodes of their interpolations.
func (l *lowerer) format(at Range, fields siblings) Expr {
	pieces := slices.DeleteFunc(slices.Clone(l.piecesOf(at)), func(p piece) bool { return p.Start == p.End && !p.field && !p.literal.opaque })
	parts := make([]Expr, 0, len(pieces))
	for len(pieces) > 0 {
		p, count := pieces[0], 1
		switch {
		case p.formatted:
			parts = append(parts, &Formatted{p.Range, l.expr(fields.next())})
		case p.field:
			parts = append(parts, l.expr(fields.next()))
		default:
			for count < len(pieces) && !pieces[count].field {
				count++
			}
			parts = append(parts, l.joined(Range{p.Start, pieces[count-1].End}, pieces[:count]))
		}
		pieces = pieces[count:]
	}
	return &Format{at, parts}
}
