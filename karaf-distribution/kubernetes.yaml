# Runs a cluster of three members with one store. Push the image to your registry and name it below. Then run:
#
#   kubectl create secret generic cistern --from-literal=admin=a-long-password --from-literal=shop=the-source-password \
#     --from-literal=cluster="$(openssl rand -hex 32)"
#   kubectl apply -f kubernetes.yaml

apiVersion: v1
kind: ConfigMap
metadata:
  name: cistern
data:
  cistern.store-shop.cfg: |
    url = mysql://mysql:3306
    user = cdc
    password = $[secret:/run/secrets/cistern/shop]
    include = shop.*
    start = snapshot
---
# The load balancer for consumers and administrators.
apiVersion: v1
kind: Service
metadata:
  name: cistern
spec:
  selector:
    app: cistern
  ports:
    - name: http
      port: 8181
---
# The members' own names, which they need before they are ready.
apiVersion: v1
kind: Service
metadata:
  name: cistern-members
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: cistern
  ports:
    - name: raft
      port: 8281
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cistern
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: cistern
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cistern
spec:
  serviceName: cistern-members
  replicas: 3
  # A new cluster starts only once all of its members run.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: cistern
  template:
    metadata:
      labels:
        app: cistern
    spec:
      # Service links would define variables that start with CISTERN_.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app: cistern
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: cistern
          image: cistern:0.1.0
          ports:
            - name: http
              containerPort: 8181
            - name: raft
              containerPort: 8281
          env:
            - name: CISTERN_CLUSTER
              value: cistern-0=cistern-0.cistern-members:8281,cistern-1=cistern-1.cistern-members:8281,cistern-2=cistern-2.cistern-members:8281
            - name: CISTERN_NODE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: CISTERN_CLUSTER_SECRET
              valueFrom:
                secretKeyRef:
                  name: cistern
                  key: cluster
            - name: JAVA_MAX_MEM
              value: 1G
            - name: CISTERN_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: cistern
                  key: admin
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet:
              path: /health
              port: http
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            timeoutSeconds: 5
          volumeMounts:
            - name: data
              mountPath: /var/lib/cistern
            - name: settings
              mountPath: /etc/cistern
              readOnly: true
            - name: secrets
              mountPath: /run/secrets/cistern
              readOnly: true
      volumes:
        - name: settings
          configMap:
            name: cistern
        - name: secrets
          secret:
            secretName: cistern
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
