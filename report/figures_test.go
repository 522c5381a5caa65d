package report_test

// These tests hold every CSV column and every metric to a member of the result's JSON. The result is made up so
// that no two of its figures are equal, and therefore a column that takes the wrong figure cannot pass.

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/metrics"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fillDistinct gives every number and string that is saved as JSON a value of its own, and every list two items.
func fillDistinct(v reflect.Value, last *int) {
	*last++
	switch {
	case v.CanFloat():
		v.SetFloat(float64(*last) + 0.25)
	case v.CanUint():
		v.SetUint(uint64(*last))
	case v.CanInt():
		v.SetInt(int64(*last))
	case v.Kind() == reflect.String:
		v.SetString("text" + strconv.Itoa(*last))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillDistinct(v.Elem(), last)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fillDistinct(v.Index(0), last)
		fillDistinct(v.Index(1), last)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("json") != "-" {
				fillDistinct(v.Field(i), last)
			}
		}
	}
}

// distinctResult has one input and one run, whose two workers have the ids 0 and 1.
func distinctResult() *result.Result {
	var res result.Result
	fillDistinct(reflect.ValueOf(&res).Elem(), new(0))
	res.Inputs = res.Inputs[:1]
	res.Runs = res.Runs[:1]
	run := res.Runs[0]
	for id := range run.Workers {
		run.Workers[id].ID = id
		run.CPU.Threads[id].Worker = new(id)
	}
	run.CPU.Basis = result.CPUBasisSampled
	run.Backlog.Unit = new("cards")
	run.Test.Params = map[string]string{"size": "10", "kind": "old"}
	run.Test.Profile = map[string]result.Metric{
		"gc.alloc.rate": {
			Score: 0.1,
		},
		"gc.alloc.rate.norm": {Score: 0.2},
		"gc.count":           {Score: 0.3},
		"gc.time":            {Score: 0.4},
	}
	return &res
}

// members has each value of a JSON document as text, by a path such as "workers/0/rate/mean". A null is "".
type members map[string]string

func (m members) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			m.add(path+"/"+name, member)
		}
	case []any:
		for i, item := range value {
			m.add(path+"/"+strconv.Itoa(i), item)
		}
	case nil:
		m[path] = ""
	default:
		m[path] = fmt.Sprint(value)
	}
}

// membersOf returns the members of the summary's JSON. The paths of the first run's are relative to that run.
func membersOf(t *testing.T, res *result.Result) members {
	t.Helper()
	var text bytes.Buffer
	must(t, report.Summary(&text, res, report.Style{Format: report.JSON}))
	decoder := json.NewDecoder(&text)
	decoder.UseNumber()
	var document any
	must(t, decoder.Decode(&document))
	absolute := members{}
	absolute.add("", document)
	all := members{}
	for path, value := range absolute {
		all[strings.TrimPrefix(path, "/runs/0/")] = value
	}
	return all
}

// get fails the test if the JSON has no such member.
func (m members) get(t *testing.T, path string) string {
	t.Helper()
	value, ok := m[path]
	if !ok {
		t.Fatalf("the JSON has no %s", path)
	}
	return value
}

// cells returns the cells that a row should have. Each of columns is "column=path", or "column" if the two are the
// same. The paths are relative to under.
func (m members) cells(t *testing.T, under, columns string) map[string]string {
	t.Helper()
	cells := map[string]string{}
	for column := range strings.FieldsSeq(columns) {
		name, path, differs := strings.Cut(column, "=")
		if !differs {
			path = name
		}
		cells[name] = m.get(t, under+path)
	}
	return cells
}

// wantRow fails unless a row of a table has exactly the wanted cells. The first row after the header is 1.
func wantRow(t *testing.T, table *bytes.Buffer, row int, parts ...map[string]string) {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(table.Bytes())).ReadAll()
	must(t, err)
	want := map[string]string{}
	for _, part := range parts {
		maps.Copy(want, part)
	}
	for i, name := range rows[0] {
		if cell, isKnown := want[name]; !isKnown {
			t.Errorf("this test does not say what the column %s should hold", name)
		} else if rows[row][i] != cell {
			t.Errorf("%s is %q in row %d, want %q", name, rows[row][i], row, cell)
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("these columns are missing: %v", want)
	}
}

const (
	identityColumns = "run source=sources/0 jdk"
	workColumns     = `activations spans idle_spans refined_cards refined_buffers cards_estimated busy_ms active_ms
		rate_basis=rate/basis rate_mean=rate/mean rate_min=rate/min rate_p50=rate/p50 rate_p90=rate/p90
		rate_p99=rate/p99 rate_max=rate/max
		rate_by_cards_p10=rate/by_cards/p10 rate_by_cards_p50=rate/by_cards/p50 rate_by_cards_p90=rate/by_cards/p90`
	allThreadsColumns = "cpu_basis=basis cpu_ms=refinement_ms wait_ms cpu_rate=rate"
	costColumns       = `cost_basis=basis cost_pause_ms=pause_ms cost_pending_ms=pending_ms
		cost_application_ms=application_ms cost_workers_ms=workers_ms cost_stopped_share=stopped_share
		cost_stopped_share_at_most=stopped_share_at_most cost_application_share=application_share
		cost_workers_share=workers_share cost_rescanned_share=rescanned_share`
)

func TestEveryColumnOfWorkersIsInTheJSON(t *testing.T) {
	res := distinctResult()
	m := membersOf(t, res)
	var table bytes.Buffer
	must(t, report.Summary(&table, res, report.Style{Format: report.CSV}))

	noCost := m.cells(t, "cost/", costColumns)
	for name := range noCost {
		noCost[name] = ""
	}
	for row, id := range []string{"0", "1"} {
		wantRow(t, &table, 1+row,
			m.cells(t, "", identityColumns+" cpu_basis=cpu/basis"),
			m.cells(t, "workers/"+id+"/", workColumns+" share worker=id"),
			m.cells(t, "cpu/threads/"+id+"/", "cpu_ms wait_ms cpu_rate=rate"),
			noCost,
		)
	}
	wantRow(t, &table, 3,
		m.cells(t, "", identityColumns),
		map[string]string{"worker": "total"},
		m.cells(t, "total/", workColumns+" share"),
		m.cells(t, "cpu/", allThreadsColumns),
		m.cells(t, "cost/", costColumns),
	)

	var withoutTotal bytes.Buffer
	out := report.NewWorkersCSV()
	out.Add(res.Runs[0])
	must(t, out.Write(&withoutTotal, res))
	if lines := strings.SplitAfter(table.String(), "\n"); withoutTotal.String() != strings.Join(lines[:3], "") {
		t.Errorf("the table of workers is not the summary's without its total:\n%s", &withoutTotal)
	}
}

func TestEveryColumnOfRunsIsInTheJSON(t *testing.T) {
	res := distinctResult()
	m := membersOf(t, res)
	var table bytes.Buffer
	must(t, report.RunsCSV(&table, []rank.Run{{Run: res.Runs[0], Outliers: []string{"slow, too", "long"}}}))
	wantRow(t, &table, 1,
		m.cells(t, "", identityColumns+` build design start_s end_s verdict helper sweeps=sweeps/count
			backlog_max=backlog/max backlog_unit=backlog/unit next_gc_ratio=controller/next_gc_ratio`),
		m.cells(t, "total/", workColumns),
		m.cells(t, "stats/", `concurrent_cards=concurrent/refined_cards concurrent_ms=concurrent/ms
			mutator_cards=mutator/refined_cards mutator_ms=mutator/ms mutator_share dirtied_cards`),
		m.cells(t, "pauses/", `pauses=count pause_total_ms=total_ms pause_max_ms=max_ms card_share paused_share
			pause_p50_ms=p50_ms pause_p99_ms=p99_ms`),
		m.cells(t, "card_cost/", "card_cost_mean_ms=mean_ms card_budget_ms=budget_ms cost_over_budget=ratio"),
		m.cells(t, "test/", `harness test=name status fork score unit
			gc_alloc_rate=profile/gc.alloc.rate/score gc_alloc_rate_norm=profile/gc.alloc.rate.norm/score
			gc_count=profile/gc.count/score gc_time=profile/gc.time/score`),
		m.cells(t, "cpu/", allThreadsColumns+
			" cpu_share=share pause_threads_cpu_ms=pause_threads_ms process_cpu_ms=process_ms throttled_ms"),
		m.cells(t, "cost/", costColumns),
		map[string]string{
			"workers":  "2",
			"params":   "kind=old size=10",
			"outliers": "slow, too; long",
			"findings": m["findings/0/id"] + ":" + m["findings/0/severity"] + " " +
				m["findings/1/id"] + ":" + m["findings/1/severity"],
		},
	)
}

func TestEveryColumnOfPausesIsInTheJSON(t *testing.T) {
	res := distinctResult()
	pause := &res.Runs[0].Pauses.Worst[0]
	pause.Path, pause.Line = "=gc.log", 77
	// The first phase has the lower mean but the higher Max, which is what makes it the longest.
	pause.Phases[0].MaxMs = new(1e6)
	m := membersOf(t, res)
	var table bytes.Buffer
	w := report.NewPauseWriter(&table)
	must(t, w.Write(9, pause))
	must(t, w.Flush())
	const under = "pauses/worst/0/"
	wantRow(t, &table, 1,
		m.cells(t, under, `gc_id time_s kind title ms card_ms card_basis budget_ms found_cards target_cards
			cards_estimated cpu_ms threads cost_ms sys_ms heap_before_mb heap_after_mb heap_committed_mb
			longest_phase=phases/0/name longest_phase_mean_ms=phases/0/ms longest_phase_max_ms=phases/0/max_ms`),
		m.cells(t, under+"before/", `interval_ms=ms left_cards dirtied_cards busy_threads wanted_threads next_gc_ratio
			concurrent_cards=workers/refined_cards concurrent_ms=workers/ms
			mutator_cards=mutators/refined_cards mutator_ms=mutators/ms
			predicted_next_gc_ms=prediction/next_gc_ms actual_next_gc_ms=prediction/actual_ms
			predicted_cards=prediction/cards`),
		map[string]string{
			"run": "9", "source": "'=gc.log", "line": "77", "causes": m[under+"causes/0"] + " " + m[under+"causes/1"],
		},
	)
}

func TestAFigureThatIsAbsentGivesAnEmptyCell(t *testing.T) {
	var table bytes.Buffer
	must(t, report.RunsCSV(&table, []rank.Run{{Run: &result.Run{Number: 1}}}))
	_, row, _ := strings.Cut(table.String(), "\n")
	if cells := strings.Fields(strings.ReplaceAll(row, ",", " ")); !slices.Equal(cells, []string{"1", "false"}) {
		t.Errorf("a run without figures has more than its number and cards_estimated: %q", cells)
	}
}

func TestThePausesJSONRepeatsTheSummarys(t *testing.T) {
	res := distinctResult()
	summary := membersOf(t, res)
	var text bytes.Buffer
	out := report.NewPauses(report.Style{Format: report.JSON})
	out.Add(res.Runs[0])
	must(t, out.Write(&text, res))
	decoder := json.NewDecoder(&text)
	decoder.UseNumber()
	var document struct{ Runs []any }
	must(t, decoder.Decode(&document))
	pauses := members{}
	pauses.add("", document.Runs[0])
	if len(pauses) < 100 {
		t.Fatalf("only %d members", len(pauses))
	}
	for path, value := range pauses {
		want, isOfPauses := summary["pauses"+path]
		if !isOfPauses {
			want = summary.get(t, path[1:])
		}
		if value != want {
			t.Errorf("%s is %q, want %q", path, value, want)
		}
	}
}

// scrape returns each series of a result's metrics, by its name and labels without the common prefix.
func scrape(t *testing.T, res *result.Result) map[string]float64 {
	t.Helper()
	response := httptest.NewRecorder()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil)
	metrics.Handler(func() *result.Result { return res }).ServeHTTP(response, request)
	series := map[string]float64{}
	for line := range strings.Lines(response.Body.String()) {
		if line, isSeries := strings.CutPrefix(line, "g1refine_"); isSeries {
			name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			value, err := strconv.ParseFloat(text, 64)
			must(t, err)
			series[name] = value
		}
	}
	return series
}

func TestEveryMetricIsInTheJSON(t *testing.T) {
	res := distinctResult()
	m := membersOf(t, res)
	paths := map[string]string{
		`mutator_refined_cards_total`:        "stats/mutator/refined_cards",
		`mutator_seconds_total`:              "stats/mutator/ms",
		`pauses_total`:                       "pauses/count",
		`pause_seconds_total`:                "pauses/total_ms",
		`cost_pause_seconds_total`:           "cost/pause_ms",
		`cost_pending_seconds_total`:         "cost/pending_ms",
		`lines_total`:                        "/inputs/0/lines",
		`unrecognized_lines_total`:           "/inputs/0/unrecognized_lines",
		`lost_lines_total`:                   "lost_lines",
		`gaps_total`:                         "gaps",
		`pause_threads_cpu_seconds_total`:    "cpu/pause_threads_ms",
		`process_cpu_seconds_total`:          "cpu/process_ms",
		`throttled_seconds_total`:            "cpu/throttled_ms",
		`available_cpus`:                     "cpu/cpus",
		`backlog_cards`:                      "backlog/last",
		`zone_cards{zone="green"}`:           "controller/zones/green",
		`zone_cards{zone="yellow"}`:          "controller/zones/yellow",
		`zone_cards{zone="red"}`:             "controller/zones/red",
		`target_cards`:                       "controller/target_cards/last",
		`wanted_threads`:                     "controller/wanted_threads/last",
		`cost_share{line="stopped"}`:         "cost/stopped_share",
		`cost_share{line="stopped_at_most"}`: "cost/stopped_share_at_most",
		`cost_share{line="application"}`:     "cost/application_share",
		`cost_share{line="workers"}`:         "cost/workers_share",
	}
	want := map[string]float64{"runs_total": 1}
	for _, i := range []string{"0", "1"} {
		worker := `{worker="` + i + `"}`
		paths["refined_cards_total"+worker] = "workers/" + i + "/refined_cards"
		paths["busy_seconds_total"+worker] = "workers/" + i + "/busy_ms"
		paths["activations_total"+worker] = "workers/" + i + "/activations"
		paths["cpu_seconds_total"+worker] = "cpu/threads/" + i + "/cpu_ms"
		paths["cpu_wait_seconds_total"+worker] = "cpu/threads/" + i + "/wait_ms"
		want[fmt.Sprintf("finding{id=%q,severity=%q}", m["findings/"+i+"/id"], m["findings/"+i+"/severity"])] = 1
	}
	for name, path := range paths {
		value, err := strconv.ParseFloat(m.get(t, path), 64)
		must(t, err)
		if strings.Contains(name, "_seconds_") {
			value /= 1000
		}
		want[name] = value
	}
	if diff := cmp.Diff(want, scrape(t, res), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}

// Up to JDK 13 the log has buffers, of up to 256 cards each, and no busy time.
func TestEstimatedMetricsAreLabelled(t *testing.T) {
	work := result.Work{RefinedCards: new(uint64(512)), CardsEstimated: true, ActiveMs: new(1500.0)}
	got := scrape(t, &result.Result{Runs: []*result.Run{{
		Workers:    []result.Worker{{Work: work}},
		Backlog:    &result.Backlog{Unit: new("buffers"), Last: 3},
		Controller: result.Controller{Zones: &result.Zones{Green: 2}},
	}}})
	for name, want := range map[string]float64{
		`refined_cards_total{basis="estimated",worker="0"}`: 512,
		`busy_seconds_total{basis="estimated",worker="0"}`:  1.5,
		`backlog_cards{basis="estimated"}`:                  3 * 256,
		`zone_cards{basis="estimated",zone="green"}`:        2 * 256,
	} {
		if got[name] != want {
			t.Errorf("%s is not %v in %v", name, want, got)
		}
	}
	if _, isThere := got["pauses_total"]; isThere {
		t.Error("a log without pauses has a count of them")
	}
}
