package kettle;

import java.lang.reflect.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** Shows one of our objects as one of JDBC's wide interfaces. A method that the object lacks is refused by name. */
final class JdbcFacade implements InvocationHandler {

    private static final Map<Method, Optional<Method>> OURS = new ConcurrentHashMap<>();

    private final Object target;

    private JdbcFacade(Object target) { this.target = target; }

    static <T> T of(Class<T> face, Object target) {
        ClassLoader loader = JdbcFacade.class.getClassLoader();
        return face.cast(Proxy.newProxyInstance(loader, new Class<?>[] { face }, new JdbcFacade(target)));
    }

    /** Null for a driver's own object. */
    static <T> T behind(Object shown, Class<T> kind) {
        Object handler = Proxy.isProxyClass(shown.getClass()) ? Proxy.getInvocationHandler(shown) : null;
        return handler instanceof JdbcFacade ? kind.cast(((JdbcFacade) handler).target) : null;
    }

    public Object invoke(Object shown, Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("equals")) return shown == arguments[0];
        if (target instanceof JdbcResult && takesLabel(method)) {
            arguments[0] = ((JdbcResult) target).findColumn((String) arguments[0]);
        }
        Optional<Method> ours = method.getDeclaringClass() == Object.class ? Optional.of(method) : ours(method);
        if (!ours.isPresent()) {
            throw new SQLFeatureNotSupportedException(
                method.getDeclaringClass().getSimpleName() +
                    "." +
                    method.getName() +
                    " needs the database's JDBC driver. Put its jar in lib, or name it in PYKITCHEN_JAVA_LIB"
            );
        }
        try {
            return ours.get().invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            Throwable cause = failure.getCause();
            boolean isOurs = cause instanceof Wire.Refused || cause instanceof KettleException;
            throw isOurs ? new SQLException(cause.getMessage()) : cause;
        }
    }

    private static boolean takesLabel(Method method) {
        return (
            method.getName().startsWith("get") &&
            method.getParameterCount() > 0 &&
            method.getParameterTypes()[0] == String.class
        );
    }

    private Optional<Method> ours(Method method) {
        return OURS.computeIfAbsent(method, key -> {
            Class<?>[] parameters = method.getParameterTypes();
            if (target instanceof JdbcResult && takesLabel(method)) parameters[0] = int.class;
            try {
                return Optional.of(target.getClass().getMethod(method.getName(), parameters));
            } catch (NoSuchMethodException lacking) {
                return Optional.empty();
            }
        });
    }
}
