package podstore

import (
	"testing"

	"github.com/atoll-fleet/atoll/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 300) }
