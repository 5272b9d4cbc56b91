# Flux. Every eligible cluster gets the release, with its source and values if they are in its own
# namespace.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: helmreleases.helm.toolkit.fluxcd.io
spec:
  target:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
  customizations:
    dependencyInterpretation:
      luaScript: |
        function GetDependencies(release)
          local spec, namespace, found = release.spec, release.metadata.namespace, {}
          local function add(apiVersion, kind, ref)
            if ref and ref.name and (ref.namespace or namespace) == namespace then
              table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = namespace, name = ref.name})
            end
          end
          local function addSource(ref)
            -- An ExternalArtifact is made by a controller in each cluster.
            if ref and ref.kind ~= "ExternalArtifact" then add(ref.apiVersion or "source.toolkit.fluxcd.io/v1", ref.kind, ref) end
          end
          local function addAccount(name)
            if name ~= "default" and name ~= "" then add("v1", "ServiceAccount", {name = name}) end
          end

          local chart = spec.chart and spec.chart.spec or {}
          addSource(chart.sourceRef)
          addSource(spec.chartRef)
          add("v1", "Secret", chart.verify and chart.verify.secretRef)
          for _, ref in ipairs(spec.valuesFrom or {}) do add("v1", ref.kind, ref) end
          if spec.kubeConfig then
            add("v1", "Secret", spec.kubeConfig.secretRef)
            add("v1", "ConfigMap", spec.kubeConfig.configMapRef)
          else
            -- With a kubeConfig, the account is one of the cluster that it leads to.
            addAccount(spec.serviceAccountName)
          end
          return found
        end
    healthInterpretation:
      luaScript: |
        local function find(status, type)
          for _, condition in ipairs(status and status.conditions or {}) do
            if condition.type == type then return condition end
          end
          return {}
        end

        function InterpretHealth(release)
          local ready, generation = find(release.status, "Ready"), release.metadata.generation
          return ready.status == "True" and ready.observedGeneration == generation and release.status.observedGeneration == generation
        end
    statusReflection:
      luaScript: |
        local fields = {
          "helmChart", "storageNamespace", "lastAttemptedRevision", "lastHandledReconcileAt",
          "lastHandledForceAt", "lastHandledResetAt",
        }

        function ReflectStatus(release)
          local status, reflected = release.status or {}, {conditions = {}}
          for _, field in ipairs(fields) do reflected[field] = status[field] end
          for _, condition in ipairs(status.conditions or {}) do
            -- The verdict on an earlier spec says nothing of this one.
            if (condition.type == "Ready" or condition.type == "Stalled") and condition.observedGeneration == release.metadata.generation then
              table.insert(reflected.conditions, condition)
            end
          end
          return reflected
        end
    statusAggregation:
      luaScript: |
        local fields = {
          "helmChart", "storageNamespace", "lastAttemptedRevision", "lastHandledReconcileAt",
          "lastHandledForceAt", "lastHandledResetAt",
        }

        local function find(status, type)
          for _, condition in ipairs(status and status.conditions or {}) do
            if condition.type == type then return condition end
          end
          return {}
        end

        -- A condition keeps its time until its status changes, and then takes the latest
        -- time that a copy gives for it. The clock is never read.
        local function dated(obj, items, condition)
          local previous, latest = find(obj.status, condition.type), obj.metadata.creationTimestamp or "1970-01-01T00:00:00Z"
          for _, item in ipairs(items) do
            local time = find(item.status, condition.type).lastTransitionTime or ""
            if time > latest then latest = time end
          end
          condition.lastTransitionTime = previous.status == condition.status and previous.lastTransitionTime or latest
          condition.observedGeneration = obj.metadata.generation
          return condition
        end

        -- agreed returns a field's value if every copy has the same.
        local function agreed(items, field)
          local value = items[1] and items[1].status and items[1].status[field]
          for _, item in ipairs(items) do
            if not item.status or item.status[field] ~= value then return nil end
          end
          return value
        end

        -- verdict returns the status, reason and message of Ready for the copy that fares worst, and whether it has stalled.
        local function verdict(items)
          local status, reason, message = "True", "ReconciliationSucceeded", "ready in every cluster"
          if #items == 0 then return "Unknown", "Progressing", "no cluster has a copy" end
          for _, item in ipairs(items) do
            local ready, stalled = find(item.status, "Ready"), find(item.status, "Stalled")
            local function from(text) return string.sub(item.clusterName .. ": " .. (text or "not yet reconciled"), 1, 32768) end
            if item.applied and stalled.status == "True" then
              return "False", stalled.reason, from(stalled.message), true
            elseif item.applied and ready.status == "False" and status ~= "False" then
              status, reason, message = "False", ready.reason, from(ready.message)
            elseif (not item.applied or item.health ~= "Healthy") and status == "True" then
              status, reason, message = "Unknown", "Progressing", from(item.appliedMessage or ready.message)
            end
          end
          return status, reason, message
        end

        function AggregateStatus(release, items)
          items = items or {}
          local status = {observedGeneration = release.metadata.generation}
          for _, field in ipairs(fields) do status[field] = agreed(items, field) end
          local ready, reason, message, stalled = verdict(items)
          local function condition(type, holds)
            return dated(release, items, {type = type, status = holds, reason = reason, message = message})
          end
          status.conditions = {condition("Ready", ready)}
          if ready ~= "True" then table.insert(status.conditions, condition(stalled and "Stalled" or "Reconciling", "True")) end
          release.status = status
          return release
        end
