# KubeRay. The head and all its workers go to one cluster.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: rayclusters.ray.io
spec:
  target:
    apiVersion: ray.io/v1
    kind: RayCluster
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        local function podsOf(group)
          if group.suspend then return 0 end
          local replicas = math.min(math.max(group.replicas or 0, group.minReplicas or 0), group.maxReplicas or math.huge)
          return replicas * (group.numOfHosts or 1)
        end

        function GetComponents(cluster)
          local spec, components = cluster.spec, {}
          local function add(name, pods, template)
            table.insert(components, {
              name = name, replicas = spec.suspend and 0 or pods, replicaRequirements = kube.accuratePodRequirements(template),
            })
          end
          add("head", 1, spec.headGroupSpec.template)
          for _, group in ipairs(spec.workerGroupSpecs or {}) do add("worker-" .. group.groupName, podsOf(group), group.template) end
          return components
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(cluster)
          local spec, namespace, found = cluster.spec, cluster.metadata.namespace, {}
          local function add(kind, name)
            if name and name ~= "" then table.insert(found, {apiVersion = "v1", kind = kind, namespace = namespace, name = name}) end
          end
          local function addPod(template)
            for _, ref in ipairs(kube.getPodDependencies(template, namespace)) do add(ref.kind, ref.name) end
          end

          addPod(spec.headGroupSpec.template)
          for _, group in ipairs(spec.workerGroupSpecs or {}) do addPod(group.template) end
          -- The operator puts these in the head's pod.
          local autoscaler, store = spec.autoscalerOptions or {}, spec.gcsFaultToleranceOptions or {}
          addPod({spec = {containers = {{env = autoscaler.env, envFrom = autoscaler.envFrom}}}})
          addPod({spec = {containers = {{env = {store.redisUsername or {}, store.redisPassword or {}}}}}})
          add("PersistentVolumeClaim", store.storage and store.storage.claimName)
          add("Secret", spec.authOptions and spec.authOptions.secretName)
          return found
        end
    retention:
      luaScript: |
        -- Ray's autoscaler writes each group's replicas and scaleStrategy. The groups are
        -- one value to server-side apply, which would undo that.
        function Retain(desired, observed)
          if not desired.spec.enableInTreeAutoscaling then return desired end
          local live = {}
          for _, group in ipairs(observed.spec.workerGroupSpecs or {}) do live[group.groupName] = group end
          for _, group in ipairs(desired.spec.workerGroupSpecs or {}) do
            local scaled = live[group.groupName]
            if scaled then group.replicas, group.scaleStrategy = scaled.replicas, scaled.scaleStrategy end
          end
          return desired
        end
    healthInterpretation:
      luaScript: |
        local function find(status, type)
          for _, condition in ipairs(status and status.conditions or {}) do
            if condition.type == type then return condition end
          end
          return {}
        end

        local function podsOf(group)
          if group.suspend then return 0 end
          local replicas = math.min(math.max(group.replicas or 0, group.minReplicas or 0), group.maxReplicas or math.huge)
          return replicas * (group.numOfHosts or 1)
        end

        -- KubeRay does not keep observedGeneration current, so the counts are held against the spec itself.
        function InterpretHealth(cluster)
          local spec, status = cluster.spec, cluster.status or {}
          if spec.suspend then return find(status, "RayClusterSuspended").status == "True" end
          local wanted = 0
          for _, group in ipairs(spec.workerGroupSpecs or {}) do
            -- Workers that the autoscaler has only just asked for are no fault.
            if spec.enableInTreeAutoscaling then group.replicas = 0 end
            wanted = wanted + podsOf(group)
          end
          return find(status, "HeadPodReady").status == "True"
            and find(status, "ReplicaFailure").status ~= "True"
            and (status.readyWorkerReplicas or 0) >= wanted
        end
    statusReflection:
      luaScript: |
        -- The addresses in head and endpoints are left out: they mean nothing outside their cluster.
        local fields = {
          "state", "reason", "conditions", "readyWorkerReplicas", "availableWorkerReplicas",
          "desiredWorkerReplicas", "minWorkerReplicas", "maxWorkerReplicas", "desiredCPU", "desiredMemory",
          "desiredGPU", "desiredTPU",
        }

        function ReflectStatus(cluster)
          local reflected = {}
          for _, field in ipairs(fields) do reflected[field] = cluster.status and cluster.status[field] end
          return reflected
        end
    statusAggregation:
      luaScript: |
        local function settled(item) return item.applied and item.health == "Healthy" end

        -- There is one copy, except during a move. Then the one that fares worst speaks.
        local function worst(items)
          for _, item in ipairs(items) do
            if not settled(item) then return item end
          end
          return items[1] or {}
        end

        function AggregateStatus(cluster, items)
          local item = worst(items or {})
          local status, kept = item.status or {}, {}
          for _, condition in ipairs(status.conditions or {}) do
            -- KubeRay leaves a cluster provisioned and ready once it has been, whatever happens next.
            local finished = condition.status == "True" and (condition.type == "RayClusterProvisioned" or condition.type == "RayClusterSuspended")
            if settled(item) or item.applied and not finished then
              condition.observedGeneration = nil
              table.insert(kept, condition)
            end
          end
          if not settled(item) then
            status.state = nil
            if item.appliedMessage then status.reason = item.clusterName .. ": " .. item.appliedMessage end
          end
          status.conditions, status.observedGeneration = kept, cluster.metadata.generation
          cluster.status = status
          return cluster
        end
