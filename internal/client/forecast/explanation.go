package forecast

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// Explanation returns the text of `atoll explain`.
func Explanation(e *whatif.Explanation) string {
	var head terminal.Table
	field := func(name, value string) {
		if value != "" {
			head.Row(name+":", value)
		}
	}
	field("Object", e.Object.String())
	if e.Policy != nil {
		field("Policy", e.Policy.String())
	}
	if len(e.Requests) > 0 {
		field("Asks for", status.Count(int(e.Replicas), "replica")+" of "+resources(e.Requests))
	} else {
		field("Asks for", status.Count(int(e.Replicas), "replica"))
	}
	field("Strategy", string(e.Strategy))
	field("Priority", strconv.Itoa(int(e.Priority)))
	if e.LastMove != nil {
		field("Last move", e.LastMove.Reason+": "+e.LastMove.Message)
	}
	if e.Reason != "" {
		field("Waits", e.Reason+": "+e.Message)
	}
	if len(e.Clusters) == 0 {
		return head.String() + notes(e.Basis)
	}

	var table terminal.Table
	table.Row("RANK", "CLUSTER", "REGION", "VERDICT", "REPLICAS", "HEADROOM", "FULL", "PRICE/H", "SCORE", "ROOM", "LIMITED BY")
	for _, c := range e.Clusters {
		rank, headroom, full, price, score, room := none, none, none, none, none, none
		if s := c.Scores; s != nil {
			rank, headroom, full, score = strconv.Itoa(s.Rank), yesOrNo(s.Headroom), fmt.Sprintf("%.0f%%", 100*s.Utilization), fmt.Sprintf("%.2f", s.Score)
			if s.HourlyPrice != nil {
				price = strconv.FormatFloat(*s.HourlyPrice, 'f', -1, 64)
			}
		}
		if c.Room != nil {
			room = strconv.Itoa(int(*c.Room))
		}
		replicas := strconv.Itoa(int(c.Replicas))
		if c.Planned != c.Replicas {
			replicas += fmt.Sprint(" to ", c.Planned)
		}
		table.Row(rank, c.Name, cmp.Or(c.Region, none), string(c.Verdict), replicas, headroom, full, price, score, room, cmp.Or(c.Limit, none))
	}
	return head.String() + "\n" + table.String() + notes(e.Basis)
}

func yesOrNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}
