# The log's keys and checkpoints, which all replicas share. It needs flock, as NFS 4 has.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: lendglass-keys }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: lendglass }
spec:
  selector: { matchLabels: { app: lendglass } }
  strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
  template:
    metadata: { labels: { app: lendglass } }
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would set LENDGLASS_PORT to a URL.
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
        fsGroup: 10001
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app: lendglass } }
      containers:
        - name: service
          image: lendglass:0.1.0
          envFrom: [{ secretRef: { name: lendglass } }]
          ports: [{ name: http, containerPort: 8000 }]
          resources:
            requests: { cpu: "1", memory: 768Mi }
            limits: { memory: 2Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 3
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every proxy has heard that the pod is going.
            preStop: { exec: { command: [sleep, "5"] } }
          volumeMounts:
            - { name: keys, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - { name: keys, persistentVolumeClaim: { claimName: lendglass-keys } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: lendglass }
spec:
  selector: { app: lendglass }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: lendglass }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: lendglass }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: lendglass }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: lendglass } }
