# cert-manager. Every eligible cluster issues a certificate of its own, so no private key passes
# through the hub. The hub shows the dates between which all of them are valid.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: certificates.cert-manager.io
spec:
  target:
    apiVersion: cert-manager.io/v1
    kind: Certificate
  customizations:
    dependencyInterpretation:
      luaScript: |
        function GetDependencies(certificate)
          local spec, found = certificate.spec, {}
          local function add(apiVersion, kind, name)
            table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = certificate.metadata.namespace, name = name})
          end
          -- A ClusterIssuer is not the namespace's to send, and the version of another group's issuer is not given.
          local group, kind = spec.issuerRef.group or "", spec.issuerRef.kind or ""
          if (group == "" or group == "cert-manager.io") and (kind == "" or kind == "Issuer") then
            add("cert-manager.io/v1", "Issuer", spec.issuerRef.name)
          end
          for _, keystore in pairs(spec.keystores or {}) do
            local name = keystore.passwordSecretRef and keystore.passwordSecretRef.name or ""
            if keystore.create and name ~= "" then add("v1", "Secret", name) end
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

        function InterpretHealth(certificate)
          local ready = find(certificate.status, "Ready")
          return ready.status == "True" and ready.observedGeneration == certificate.metadata.generation
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(certificate)
          local status, current = certificate.status or {}, {}
          for _, condition in ipairs(status.conditions or {}) do
            -- The verdict on an earlier spec says nothing of this one.
            if condition.observedGeneration == certificate.metadata.generation then table.insert(current, condition) end
          end
          return {notBefore = status.notBefore, notAfter = status.notAfter, renewalTime = status.renewalTime, conditions = current}
        end
    statusAggregation:
      luaScript: |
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

        local function verdict(items)
          local reason, message = "Ready", "up to date in every cluster"
          if #items == 0 then return "Pending", "no cluster has a copy" end
          for _, item in ipairs(items) do
            local ready, issuing = find(item.status, "Ready"), find(item.status, "Issuing")
            if not item.applied or item.health ~= "Healthy" then
              if item.applied and issuing.status == "False" then
                return "Failed", item.clusterName .. ": " .. (issuing.message or "issuing has failed")
              elseif reason == "Ready" then
                reason = item.applied and ready.status == "False" and ready.reason or "Pending"
                message = item.clusterName .. ": " .. (item.appliedMessage or ready.message or "not yet issued")
              end
            end
          end
          return reason, message
        end

        -- The times are all in UTC, so they sort as text.
        local function sorted(items, field)
          local times = {}
          for _, item in ipairs(items) do table.insert(times, item.status and item.status[field]) end
          table.sort(times)
          return times
        end

        function AggregateStatus(certificate, items)
          items = items or {}
          local reason, message = verdict(items)
          local ready = {type = "Ready", status = reason == "Ready" and "True" or "False", reason = reason, message = message}
          certificate.status = {
            notBefore = table.remove(sorted(items, "notBefore")),
            notAfter = sorted(items, "notAfter")[1],
            renewalTime = sorted(items, "renewalTime")[1],
            conditions = {dated(certificate, items, ready)},
          }
          return certificate
        end
