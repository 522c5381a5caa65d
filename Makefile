VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo devel)
COMMIT ?= $(shell git describe --always --abbrev=12 --exclude '*' --dirty 2>/dev/null)
BUILD_FLAGS = -trimpath -ldflags '-s -w -X main.version=$(VERSION) -X main.commit=$(COMMIT)'
export CGO_ENABLED = 0

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 2m
# What `make bench` compares with, the size of its logs, and how often it runs each command.
RELEASE ?= 0ade7ae
MB ?= 1000
ROUNDS ?= 3
# Where `make jdks` puts further JDKs.
JDKS ?= $(HOME)/.cache/g1refine/jdks
# The java launchers for e2e and searches.
JAVAS ?= java $(wildcard $(JDKS)/*/bin/java)

.PHONY: build install test lint lint-script jdks e2e fuzz bench searches dist golden pictures clean

build:
	go build $(BUILD_FLAGS) -o bin/ ./cmd/g1refine

install:
	go install $(BUILD_FLAGS) ./cmd/g1refine

test:
	go test ./...

lint:
	go build ./...
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run

# Lints and type-checks the pages' script. Needs npm.
lint-script:
	cd report/html/script && npm ci --no-audit --no-fund && npm run check

# With the system's JDK 17, these cover the three designs of refinement. Needs Debian, micromamba and patchelf.
jdks:
	.ci/jdk 21 $(JDKS)
	.ci/jdk 27 $(JDKS)

# Needs a JDK, Chromium, git and bash.
e2e:
	G1REFINE_JAVAS='$(JAVAS)' go test -tags e2e -count 1 -timeout 60m -run E2E ./cmd/g1refine

fuzz:
	for package in $$(go list ./...); do \
	  for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	    go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s $$package || exit; \
	  done; \
	done

# Needs git, mawk, ripgrep, xz, bzip2, GNU time and 3 GB in TMPDIR. MB=100 is quicker.
bench: build
	testdata/workload/bench.sh bin/g1refine $(RELEASE) $(MB) $(ROUNDS)
	go test -run '^$$' -bench . -benchmem ./logparse ./refine ./report/...

# Needs javac, and Debian's libjgrapht-java, libcaffeine-java, libhsqldb-java and liblucene8-java.
searches: build
	testdata/workload/searches.sh bin/g1refine out/searches $(JAVAS)

# Needs zip.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
	  os=$${platform%/*}; arch=$${platform#*/}; name=g1refine_$(VERSION)_$${os}_$$arch; \
	  GOOS=$$os GOARCH=$$arch go build $(BUILD_FLAGS) -o dist/$$name/ ./cmd/g1refine; \
	  cp -R README.md CHANGELOG.md docs dist/$$name/; \
	  if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
	  rm -r dist/$$name; \
	done
	cd dist && if command -v sha256sum >/dev/null; then sha256sum g1refine_*; else shasum -a 256 g1refine_*; fi >SHA256SUMS

# Rewrites the expected outputs and the docs' generated parts; read the diff.
golden:
	go test ./logparse ./refine/internal/diagnose -run TestDocs -update
	go test ./cmd/g1refine -run 'TestGolden|TestDocs' -update

pictures:
	go run ./cmd/g1refine plot -q -o docs/images/rates.png testdata/apps/caffeine-jdk21.log.gz
	go run ./cmd/g1refine plot -q --overlay --from 8s --title 'A larger young generation' -o docs/images/overlay.png \
	  'before=testdata/apps/experiment/base-*' 'after=testdata/apps/experiment/new-size-*'
	G1REFINE_SCREENSHOTS=$(CURDIR)/out go test -tags e2e -count 1 -run 'E2EPage(Shows|Tells)' ./cmd/g1refine
	cp out/report.png out/pause.png docs/images/

clean:
	rm -rf bin dist out
