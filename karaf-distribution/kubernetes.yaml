# Runs Cistern with one store. Push the image to your registry and name it below. Then run:
#
#   kubectl create secret generic cistern --from-literal=admin=a-long-password --from-literal=shop=the-source-password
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
apiVersion: v1
kind: Service
metadata:
  name: cistern
spec:
  clusterIP: None
  selector:
    app: cistern
  ports:
    - name: http
      port: 8181
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cistern
spec:
  serviceName: cistern
  # A second replica would be a second, independent installation.
  replicas: 1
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
          env:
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
              path: /health
              port: http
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
