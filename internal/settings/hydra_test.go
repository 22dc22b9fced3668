package settings

import (
	"strings"
	"testing"

	"gradvet/internal/source"
)

var hydraProject = files{
	"conf/main.yaml":             "defaults:\n- model: small\n- optim@train.opt: sgd\n- _self_\n- experiment: null\n- optional local: mine\n- override hydra/job_logging: none\nmodel: {width: 2}\nwide: ${model.width}\nhydra: {run: {dir: .}}",
	"conf/other.yaml":            "defaults: [{model: absent}]\na: 1",
	"conf/loop.yaml":             "defaults: [loop, loop]\na: 1",
	"conf/model/base.yaml":       "depth: 1\nwidth: 1",
	"conf/model/small.yaml":      "defaults: [base, {norm: batch}]",
	"conf/model/large.yaml":      "defaults: [base]\ndepth: 9",
	"conf/model/norm/batch.yaml": "kind: batch",
	"conf/model/norm/layer.yaml": "kind: layer",
	"conf/optim/sgd.yaml":        "lr: 1",
	"conf/optim/adam.yaml":       "lr: 2",
	"conf/experiment/big.yaml":   "# @package _global_\ndefaults:\n- override /model: large\nmodel: {width: 8}",
	"conf/debug/fast.yaml":       "# @package train\nsteps: 1",
}

func TestComposeHydra(t *testing.T) {
	for line, want := range map[string]string{
		"":                                 `{model:{depth:1 width:2 norm:{kind:'batch'}} train:{opt:{lr:1}} wide:2}`,
		"model/norm=layer":                 `{model:{depth:1 width:2 norm:{kind:'layer'}} train:{opt:{lr:1}} wide:2}`,
		"optim@train.opt=adam model=large": `{model:{depth:9 width:2} train:{opt:{lr:2}} wide:2}`,
		"experiment=big":                   `{model:{depth:9 width:8} train:{opt:{lr:1}} wide:8}`,
		"experiment=big model=base":        `{model:{depth:1 width:8} train:{opt:{lr:1}} wide:8}`,
		"~model +debug=fast":               `{train:{opt:{lr:1} steps:1} model:{width:2} wide:2}`,
		"model.width=4 +x.y=[1] ~train ~model.norm": `{model:{depth:1 width:4} wide:4 x:{y:[1]}}`,
		"-m model=large model.width=1,2":            `{model:{depth:9 width:?} train:{opt:{lr:1}} wide:?}`,
		"--config-name other":                       `{a:1 ...}`,
		"-cn=loop":                                  `{a:1 ...}`,
	} {
		var words []Word
		for text := range strings.FieldsSeq(line) {
			words = append(words, Word{Text: text})
		}
		root, err := Hydra{Dir: "conf", Name: "main", Overrides: words}.Compose(source.InMemory(hydraProject))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, line, show(Resolve(root)), want)
	}
	if _, err := (Hydra{Dir: "conf", Name: "absent"}).Compose(source.InMemory(hydraProject)); err == nil {
		t.Error("an absent primary config is no error")
	}
}
