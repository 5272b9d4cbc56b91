GO      ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

# A tool's file name carries its version, so that a new pin installs it afresh.
TOOLS          := bin/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen@v0.23.0
CRD_REF_DOCS   := $(TOOLS)/crd-ref-docs@v0.3.0
GOLANGCI_LINT  := $(TOOLS)/golangci-lint@v2.15.0
$(CONTROLLER_GEN): PACKAGE := sigs.k8s.io/controller-tools/cmd/controller-gen
$(CRD_REF_DOCS):   PACKAGE := github.com/elastic/crd-ref-docs
$(GOLANGCI_LINT):  PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint

# generate-into writes the generated files below the folder $(1).
define generate-into
$(CONTROLLER_GEN) object paths=./api/v1alpha1 output:object:dir=$(1)/api/v1alpha1
$(CONTROLLER_GEN) crd:generateEmbeddedObjectMeta=true paths=./api/... output:crd:dir=$(1)/deploy/crds
$(GO) run ./hack/tunecrds $(1)/deploy/crds/*.yaml
$(CRD_REF_DOCS) --log-level=error --config=hack/api-docs.yaml --source-path=api --renderer=markdown --output-path=$(1)/docs/api.md
endef

.PHONY: help build test lint generate verify demo bench clean

help: ## Show this menu
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/atoll
	$(GO) build -ldflags '-X github.com/atoll-fleet/atoll/internal/version.release=$(VERSION)' -o bin/atoll ./cmd/atoll

test: ## Run every test; the first run also builds Kubernetes and Helm, which takes minutes
	$(GO) test -p 1 -timeout 60m ./...

lint: $(GOLANGCI_LINT) ## Run the linters
	$(GOLANGCI_LINT) run ./...

generate: $(CONTROLLER_GEN) $(CRD_REF_DOCS) ## Write the deep-copy code, the CRDs and docs/api.md
	$(call generate-into,.)

verify: $(CONTROLLER_GEN) $(CRD_REF_DOCS) ## Fail if a generated file or go.mod is not current
	@rm -rf bin/_verify && mkdir -p bin/_verify/docs
	$(call generate-into,bin/_verify)
	@diff -u api/v1alpha1/zz_generated.deepcopy.go bin/_verify/api/v1alpha1/zz_generated.deepcopy.go && \
		diff -ru deploy/crds bin/_verify/deploy/crds && diff -u docs/api.md bin/_verify/docs/api.md || \
		{ echo 'Generated files are not current: run `make generate`.' >&2; exit 1; }
	$(GO) mod tidy -diff

demo: build ## Show placement, failover and recovery on a sandbox
	$(GO) run ./hack/demo

bench: build ## Measure latency, throughput and writes on a sandbox
	$(GO) run ./test/bench

clean: ## Delete bin/, with the tools in it
	rm -rf bin

$(CONTROLLER_GEN) $(CRD_REF_DOCS) $(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(TOOLS)" $(GO) install $(PACKAGE)@$(lastword $(subst @, ,$@))
	mv $(firstword $(subst @, ,$@)) $@
