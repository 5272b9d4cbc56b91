apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: certificates.cert-manager.io
spec:
  target:
    apiVersion: cert-manager.io/v1
    kind: Certificate
  customizations:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(certificate)
          for _, c in ipairs(certificate.status and certificate.status.conditions or {}) do
            if c.type == "Ready" then
              return c.status == "True" and c.observedGeneration == certificate.metadata.generation
            end
          end
          return false
        end
